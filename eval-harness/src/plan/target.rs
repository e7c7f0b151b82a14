//! The test target that a suite lives in, and the places and commands that follow from it.

use std::env;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::text;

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
pub(crate) struct Target {
    pub(crate) declaration: Declaration,
    pub(crate) name: &'static str,
    /// The package root, as it is at run time.
    pub(crate) root: PathBuf,
    /// Where `file!()` paths start, and so where the paths in reports do.
    pub(crate) workspace: PathBuf,
}

impl Target {
    pub(crate) fn new(declaration: Declaration) -> Self {
        let root = env::var_os("CARGO_MANIFEST_DIR")
            .map_or_else(|| PathBuf::from(declaration.manifest_dir), PathBuf::from);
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
    pub(crate) fn root_of(&self, manifest_dir: &str) -> PathBuf {
        Path::new(self.declaration.manifest_dir)
            .ancestors()
            .zip(self.root.ancestors())
            .find_map(|(then, now)| {
                Some(now.join(Path::new(manifest_dir).strip_prefix(then).ok()?))
            })
            .unwrap_or_else(|| manifest_dir.into())
    }

    /// `path` as reports show it.
    pub(crate) fn shown(&self, path: &Path) -> String {
        let path = path.strip_prefix(&self.workspace).unwrap_or(path);
        path.display().to_string().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// Tells this suite from the others in a workspace.
    pub(crate) fn suite_name(&self) -> String {
        format!("{}/{}", self.declaration.package, self.name)
    }

    /// The folder of the files that users commit.
    pub(crate) fn committed(&self) -> PathBuf {
        self.root.join("tests").join(self.name)
    }

    /// The folder of a variant's baseline and accepted outputs.
    pub(crate) fn baseline_folder(&self, variant: &Variant) -> PathBuf {
        match variant.name() {
            None => self.committed(),
            Some(_) => self.committed().join("variants").join(variant.folder_name()),
        }
    }

    /// The folder of this target's runs and locks, under Cargo's target folder.
    pub(crate) fn scratch(&self) -> PathBuf {
        let binary = env::current_exe().unwrap_or_default();
        let cargo_target = binary.ancestors().find(|folder| folder.join("CACHEDIR.TAG").exists());
        let cargo_target =
            cargo_target.map_or_else(|| self.workspace.join("target"), Path::to_owned);
        cargo_target.join("evals").join(self.declaration.package).join(self.name)
    }

    /// The command that runs this target with `arguments`, ready to paste into a shell.
    pub(crate) fn command(&self, arguments: &[String]) -> String {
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

/// A model or prompt with a baseline of its own.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Variant(Option<String>);

impl Variant {
    /// `None` for the default variant.
    pub(crate) fn name(&self) -> Option<&str> {
        self.0.as_deref()
    }

    pub(crate) fn folder_name(&self) -> String {
        let name = self.to_string();
        // Windows keeps these names for devices.
        let is_device = ["con", "prn", "aux", "nul"].contains(&&*name)
            || name.len() == 4 && (name.starts_with("com") || name.starts_with("lpt"));
        let is_plain = name.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
        if is_plain && !is_device { name } else { text::file_stem(&name) }
    }
}

impl FromStr for Variant {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        if name.is_empty() || name.len() > 100 || name.contains(char::is_control) {
            return Err("expected a name of 1 to 100 printable characters");
        }
        Ok(Self((name != "default").then(|| name.to_owned())))
    }
}

impl Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name().unwrap_or("default"))
    }
}
