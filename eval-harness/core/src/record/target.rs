//! The test target that a suite lives in, and the places and commands that follow from it.

use std::env;

use std::path::{Path, PathBuf};

use super::Variant;

/// What `suite!` knows at compile time.
#[derive(Debug, Clone, Copy)]
#[doc(hidden)]
pub struct Declaration {
    pub package: &'static str,
    pub manifest_dir: &'static str,
    pub crate_name: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub expected_cases: usize,
    pub crates: &'static [&'static str],
}

#[derive(Debug, Clone)]
pub struct Target {
    pub declaration: Declaration,
    pub name: &'static str,
    /// The package root, as it is at run time.
    pub root: PathBuf,
    /// Where `file!()` paths start, and so where the paths in reports do.
    pub workspace: PathBuf,
}

impl Target {
    /// `root` is where Cargo says that the package is now.
    pub fn new(declaration: Declaration, root: Option<PathBuf>) -> Self {
        let root = root.unwrap_or_else(|| declaration.manifest_dir.into());
        let workspace = root.ancestors().find(|folder| folder.join(declaration.file).exists());
        // Cargo turns the target's hyphens into underscores; its path still has them.
        let name = declaration
            .file
            .trim_end_matches(".rs")
            .rsplit(['/', '\\'])
            .find(|part| part.replace('-', "_") == declaration.crate_name)
            .unwrap_or(declaration.crate_name);
        Self { declaration, name, workspace: workspace.unwrap_or(&root).to_owned(), root }
    }

    /// Where the package compiled in `manifest_dir` is now, if the checkout has moved as a whole.
    pub fn root_of(&self, manifest_dir: &str) -> PathBuf {
        Path::new(self.declaration.manifest_dir)
            .ancestors()
            .zip(self.root.ancestors())
            .find_map(|(then, now)| {
                Some(now.join(Path::new(manifest_dir).strip_prefix(then).ok()?))
            })
            .unwrap_or_else(|| manifest_dir.into())
    }

    /// `path` as reports show it.
    pub fn shown(&self, path: &Path) -> String {
        let path = path.strip_prefix(&self.workspace).unwrap_or(path);
        path.display().to_string().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// Tells this suite from the others in a workspace.
    pub fn suite_name(&self) -> String {
        format!("{}/{}", self.declaration.package, self.name)
    }

    /// The folder of the files that users commit.
    pub fn committed(&self) -> PathBuf {
        self.root.join("tests").join(self.name)
    }

    /// The folder of a variant's baseline and accepted outputs.
    pub fn baseline_folder(&self, variant: &Variant) -> PathBuf {
        match variant.name() {
            None => self.committed(),
            Some(_) => self.committed().join("variants").join(variant.folder_name()),
        }
    }

    /// The folder of this target's runs and locks, under Cargo's target folder.
    pub fn scratch(&self) -> PathBuf {
        let binary = env::current_exe().unwrap_or_default();
        let cargo_target = binary.ancestors().find(|folder| folder.join("CACHEDIR.TAG").exists());
        let cargo_target =
            cargo_target.map_or_else(|| self.workspace.join("target"), Path::to_owned);
        cargo_target.join("evals").join(self.declaration.package).join(self.name)
    }

    /// The command that runs this target with `arguments`, ready to paste into a shell.
    pub fn command(&self, arguments: &[String]) -> String {
        let mut command = String::from("cargo test");
        if self.root != self.workspace {
            command += &format!(" -p {}", self.declaration.package);
        }
        // Another profile is another binary, for which this one's runs are stale.
        if !cfg!(debug_assertions) {
            command += " --release";
        }
        command += &format!(" --test {}", self.name);
        if !arguments.is_empty() {
            command += " --";
        }
        for argument in arguments {
            let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_:/.=,@+".contains(c);
            if !argument.is_empty() && argument.chars().all(is_plain) {
                command += &format!(" {argument}");
            } else {
                command += &format!(" '{}'", argument.replace('\'', r"'\''"));
            }
        }
        command
    }
}
