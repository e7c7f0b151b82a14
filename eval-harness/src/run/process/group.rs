//! A process group that ends with its owner, however the owner ends.
//!
//! A process that is killed runs no code of its own. So a small shell leads each group and waits on
//! a pipe, which the system closes when the owner dies.

pub(in crate::run) use system::{Group, remove_at_exit};

#[cfg(unix)]
mod system {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::path::Path;
    use std::process::{Child, Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process_group};

    /// Signals that members send to their whole group, or that a terminal does, are not for the shell.
    const WAIT: &str = "trap '' HUP INT QUIT TERM TSTP TTIN TTOU; read -r line";

    /// Ends the descendants that have moved to other groups, as an agent's tools do, and then the group.
    const END: &str = r#"
        strays=$(ps -A -o pid= -o ppid= -o pgid= | awk -v ours=$$ '
            { parent[$1] = $2; group[$1] = $3 }
            END {
                for (pid in parent)
                    if (group[pid] != ours)
                        for (above = parent[pid]; above > 1; above = parent[above])
                            if (group[above] == ours) {
                                print (group[pid] == pid + 0 ? "-" pid : pid)
                                break
                            }
            }')
        for stray in $strays; do kill -s KILL -- "$stray"; done
        kill -s KILL 0"#;

    /// The second try is for folders that are read-only, or were still being written to.
    const REMOVE: &str = r#"rm -rf "$1" || { sleep 1; chmod -R u+rwx "$1"; rm -rf "$1"; }"#;

    /// Dropping it ends its members and all their descendants.
    pub(in crate::run) struct Group(Child);

    impl Group {
        pub(in crate::run) fn start() -> io::Result<Self> {
            shell(END).spawn().map(Self)
        }

        /// Makes the process that `command` starts a member.
        pub(in crate::run) fn admit(&self, command: &mut Command) {
            command.process_group(self.0.id().cast_signed());
        }

        /// Ends the members alone, which takes no search. For a group whose work is done.
        pub(in crate::run) fn end_members(self) {
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            // This closes the pipe first.
            let _ = self.0.wait();
        }
    }

    /// Removes `folder` once this process has ended.
    pub(in crate::run) fn remove_at_exit(folder: &Path) -> io::Result<()> {
        shell(REMOVE).arg("sh").arg(folder).spawn().map(std::mem::forget)
    }

    /// A shell that runs `script` once its input is closed.
    fn shell(script: &str) -> Command {
        let mut shell = Command::new("/bin/sh");
        shell.arg("-c").arg(format!("{WAIT}\n{script}")).process_group(0).current_dir("/");
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        shell
    }
}

/// Other systems have no process groups, and a command's processes are left to the user.
#[cfg(not(unix))]
mod system {
    use std::io;

    pub(in crate::run) struct Group;

    impl Group {
        pub(in crate::run) fn start() -> io::Result<Self> {
            Ok(Self)
        }

        pub(in crate::run) fn admit(&self, _: &mut std::process::Command) {}

        pub(in crate::run) fn end_members(self) {}
    }

    pub(in crate::run) fn remove_at_exit(_: &std::path::Path) -> io::Result<()> {
        Ok(())
    }
}
