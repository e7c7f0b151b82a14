//! The imports of the library, held to `docs/architecture.md`: each folder uses only those above it,
//! and no files of one folder use each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::Visit;
use syn::{Item, UseTree};

type ModulePath = Vec<String>;

/// The paths that one file names, outside its unit tests.
#[derive(Default)]
struct Names {
    used: Vec<ModulePath>,
    /// What the top of the file imports, by the name that it has there.
    imported: BTreeMap<String, ModulePath>,
    /// Whether the file only gathers other modules, and so stands for none of them.
    has_no_code: bool,
}

impl Visit<'_> for Names {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let mut trees = vec![(Vec::new(), &item.tree)];
        while let Some((path, tree)) = trees.pop() {
            let with = |last: &syn::Ident| [&path[..], &[last.to_string()]].concat();
            match tree {
                UseTree::Path(step) => trees.push((with(&step.ident), &step.tree)),
                UseTree::Group(group) => {
                    trees.extend(group.items.iter().map(|it| (path.clone(), it)))
                }
                UseTree::Name(name) => {
                    _ = self.imported.insert(name.ident.to_string(), with(&name.ident))
                }
                UseTree::Rename(it) => {
                    _ = self.imported.insert(it.rename.to_string(), with(&it.ident))
                }
                UseTree::Glob(_) => self.used.push(path),
            }
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.used.push(path.segments.iter().map(|step| step.ident.to_string()).collect());
        }
        syn::visit::visit_path(self, path);
    }

    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}

struct Library(BTreeMap<ModulePath, Names>);

impl Library {
    fn read() -> Self {
        // The two crates have no module name in common, and read as one whose root is eval-harness's.
        let sources = ["src", "core/src"].map(|it| Path::new(env!("CARGO_MANIFEST_DIR")).join(it));
        let (mut paths, mut modules) = (sources.to_vec(), BTreeMap::new());
        while let Some(path) = paths.pop() {
            let inner = sources.iter().find_map(|source| path.strip_prefix(source).ok());
            let stem: PathBuf = inner.unwrap().with_extension("");
            if stem.ends_with("tests") || path.ends_with("core/src/lib.rs") {
                continue;
            } else if path.is_dir() {
                paths.extend(path.read_dir().unwrap().map(|child| child.unwrap().path()));
            } else if path.extension().is_some_and(|it| it == "rs") {
                let file = syn::parse_file(&fs::read_to_string(&path).unwrap()).unwrap();
                let has_no_code = file
                    .items
                    .iter()
                    .all(|it| matches!(it, Item::Mod(_) | Item::Use(_) | Item::ExternCrate(_)));
                let mut names = Names { has_no_code, ..Names::default() };
                names.visit_file(&file);
                let steps = stem.iter().map(|step| step.to_str().unwrap().to_owned());
                modules
                    .insert(steps.filter(|step| step != "mod" && step != "lib").collect(), names);
            }
        }
        Self(modules)
    }

    /// The module that defines what `path` names in the module `from`, if it is one of ours.
    fn owner(&self, from: &[String], path: &[String]) -> Option<ModulePath> {
        let mut at = from.to_vec();
        for (nth, step) in path.iter().enumerate() {
            let child = [&at[..], std::slice::from_ref(step)].concat();
            match &**step {
                "crate" => at.clear(),
                "super" => _ = at.pop(),
                "self" => {}
                _ if self.0.contains_key(&child) => at = child,
                _ if nth == 0 => return None,
                _ => match self.0[&at].imported.get(step) {
                    Some(import) => return self.owner(&at, &[import, &path[nth + 1..]].concat()),
                    None => break,
                },
            }
        }
        Some(at)
    }

    /// For each module with code of its own, the others that it uses.
    fn uses(&self) -> BTreeMap<&ModulePath, BTreeSet<ModulePath>> {
        let with_code = self.0.iter().filter(|(_, names)| !names.has_no_code);
        let uses = with_code.map(|(module, names)| {
            let paths = names.used.iter().chain(names.imported.values());
            let owners = paths.filter_map(|path| self.owner(module, path));
            (module, owners.filter(|owner| owner != module).collect())
        });
        uses.collect()
    }
}

#[test]
fn each_folder_uses_only_those_above_it() {
    let page = include_str!("../docs/architecture.md");
    let folders: Vec<_> = page
        .lines()
        .filter_map(|line| Some(line.strip_prefix("| `")?.split_once("/`")?.0))
        .collect();
    assert!(folders.len() >= 10, "{folders:?}");
    // What the table leaves out is above all of it.
    let rank = |module: &ModulePath| {
        folders.iter().position(|it| module.first().is_some_and(|top| top == it))
    };
    let library = Library::read();
    let mut upward = Vec::new();
    for (module, used) in library.uses().into_iter().filter(|(module, _)| module[0] != "manual") {
        let later = used.iter().filter(|used| rank(used) > rank(module));
        upward.extend(later.map(|used| format!("{} uses {}", module.join("::"), used.join("::"))));
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn no_files_use_each_other_in_a_circle() {
    let library = Library::read();
    let uses = library.uses();
    assert!(uses.values().map(BTreeSet::len).sum::<usize>() > uses.len());
    let leads_to = |from: &ModulePath, to: &ModulePath| {
        let (mut next, mut seen) = (vec![from], BTreeSet::new());
        while let Some(module) = next.pop() {
            // The other test keeps a circle within one folder.
            let used = uses.get(module).into_iter().flatten().filter(|it| it.first() == to.first());
            next.extend(used.filter(|it| seen.insert(*it)));
        }
        seen.contains(to)
    };
    let mut in_circles = Vec::new();
    for (module, used) in &uses {
        let back = used.iter().filter(|used| leads_to(used, module));
        in_circles
            .extend(back.map(|used| format!("{} uses {}", module.join("::"), used.join("::"))));
    }
    assert!(in_circles.is_empty(), "{in_circles:#?}");
}
