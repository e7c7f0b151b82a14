//! Putting an output that a judge got wrong into its development sample.

use std::path::Path;

use serde_json::{Value, json};

use super::sample::{Calibration, Sample, gist};
use crate::data::{NewField, with_row};
use crate::error::{Error, Result};
use crate::files;
use crate::fingerprint::Fingerprint;
use crate::judge::{Judge, Task, prompt};
use crate::record::Judgement;

/// What [`prompt::material`] wrote.
#[derive(serde::Deserialize)]
struct Material {
    input: String,
    criterion: Option<String>,
    reference_answer: Option<String>,
    context: Option<Vec<String>>,
    output: String,
}

impl Judge {
    /// Adds what the judge was shown in `judgement` to the development sample, under `label`.
    pub(crate) fn correct(
        &'static self,
        root: &Path,
        judgement: &Judgement,
        label: &str,
    ) -> Result<String> {
        if label == judgement.verdict {
            return Err(Error::new(format_args!(
                "the judge said {label} too, and so was not wrong"
            )));
        }
        let shown: Material = serde_json::from_str(&judgement.material).map_err(Error::new)?;
        let task = Task {
            criterion: shown.criterion.as_deref(),
            reference: shown.reference_answer.as_deref(),
            context: shown.context.as_ref().map(|all| all.iter().map(String::as_str).collect()),
            ..Task::new(&shown.input)
        };
        self.add_to_development(root, &task, &shown.output, label)
    }

    /// Adds a row to the development sample, in that file's own format, and returns its `file:line`.
    /// The file is left as it is unless it then reads as its old rows and this one.
    ///
    /// `label` is the right one: `pass`, `fail` or a level. `root` is that of the suite's package.
    fn add_to_development(
        &'static self,
        root: &Path,
        task: &Task<'_>,
        output: &str,
        label: &str,
    ) -> Result<String> {
        let samples = Calibration::read(self, root)?;
        let old = samples.development.ok_or_else(|| {
            Error::new(format_args!("the judge `{}` has no development sample", self.name))
                .help("give it one with `.development(..)`")
        })?;
        let text = Fingerprint::of(prompt::material(task, output));
        if let Some(row) = old.rows.iter().find(|row| row.text == text) {
            let cause = format_args!("this output is there already, labelled {}", row.label.word());
            return Err(Error::at(old.file, row.line, cause));
        }
        if let Some(test) = samples.held_out
            && let Some(row) = test.rows.iter().find(|row| row.gist == gist(task.input, output))
        {
            let cause = "this output is held out, and would be spent by use in development";
            return Err(Error::at(test.file, row.line, cause));
        }

        let row = fields(task, output, label, text);
        let content = with_row(root, old.file, &row)?;
        let new = self.read_draft(old.file, &content)?;
        let texts = old.rows.iter().map(|row| row.text).chain([text]);
        let is_exact = new.rows.iter().map(|row| row.text).eq(texts);
        let added = new.rows.last().filter(|_| is_exact).ok_or_else(|| {
            Error::new(format_args!("{}: it cannot hold this row exactly", old.file))
                .help("keep the sample as JSON Lines, or add the row yourself")
        })?;
        files::replace(&root.join(old.file), |out| out.write_all(&content))?;
        Ok(format!("{}:{}", old.file, added.line))
    }

    /// Reads `content` as it would be read from `file`.
    fn read_draft(&self, file: &'static str, content: &[u8]) -> Result<Sample> {
        let name = file.rsplit(['/', '\\']).next().unwrap_or(file);
        let folder =
            tempfile::tempdir().map_err(|cause| Error::io("copy", file.as_ref(), &cause))?;
        files::overwrite(&folder.path().join(name), |out| out.write_all(content))?;
        Sample::read(self, folder.path(), name)
            .map_err(|error| error.help(format_args!("with the new row, so {file} is unchanged")))
    }
}

fn fields(task: &Task<'_>, output: &str, label: &str, text: Fingerprint) -> Vec<NewField> {
    let context = task.context.as_deref().map(|passages| match passages {
        [one] => json!(one),
        many => json!(many),
    });
    let values: [(&[&str], Option<Value>); 8] = [
        (&["id"], Some(format!("corrected-{text}").into())),
        (&["input", "question"], Some(task.input.into())),
        (&["criterion"], task.criterion.map(Value::from)),
        (&["reference_answer"], task.reference.map(Value::from)),
        (&["context"], context),
        (&["trajectory"], task.trajectory.map(|steps| json!(steps))),
        (&["output"], Some(output.into())),
        (&["label"], Some(label.into())),
    ];
    let field = |(names, value): (&'static [&'static str], Option<Value>)| {
        Some(NewField { names, value: value?, is_optional: names == ["id"] })
    };
    values.into_iter().filter_map(field).collect()
}

#[cfg(all(test, feature = "csv", feature = "yaml"))]
mod tests {
    use super::*;
    use crate::judge::{Model, Rubric};
    use crate::record::Label;

    const OUTPUT: &str = "It says \"no\", then:\n- leaves; é";

    /// Adds a row to a sample that holds `content`. Gives the answer, and the file's bytes after it.
    fn add(file: &'static str, content: &[u8], task: &Task<'_>) -> (Result<String>, Vec<u8>) {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join(file), content).unwrap();
        let held_out = json!({"input": "held", "output": OUTPUT, "label": "pass"});
        std::fs::write(root.path().join("held.jsonl"), held_out.to_string()).unwrap();
        let model = Model::function("stub", |_, _| unreachable!());
        let judge =
            Judge::new("j", Rubric::REFUSAL, model).development(file).held_out("held.jsonl");
        let judge = &*Box::leak(Box::new(judge));
        let place = judge.add_to_development(root.path(), task, OUTPUT, "fail");
        if place.is_ok() {
            let added = Sample::read(judge, root.path(), file).unwrap().rows.pop().unwrap();
            assert_eq!((added.output(), added.label), (OUTPUT, Label::Fail));
            let again = judge.add_to_development(root.path(), task, OUTPUT, "pass");
            assert!(again.unwrap_err().to_string().contains("there already, labelled fail"));
        }
        (place, std::fs::read(root.path().join(file)).unwrap())
    }

    #[test]
    fn a_row_is_added_in_the_files_own_format() {
        let quoted = "\"It says \"\"no\"\", then:\n- leaves; é\"";
        let escaped = r#""It says \"no\", then:\n- leaves; é""#;
        let old = r#"{"input": "a", "output": "b", "label": "pass"}"#;
        let new = format!(r#"{{"input": "why?", "output": {escaped}, "label": "fail"}}"#);
        // Each file is what stands before the new row, the row, and what stands after it.
        for (file, before, row, after, line) in [
            ("s.jsonl", old.to_owned(), format!("\n{new}\n"), "", 2),
            ("s.json", format!("[\n  {old}"), format!(",\n  {new}"), "\n]\n", 3),
            ("s.json", format!(r#"{{"rows": [{old}"#), format!(",{new}"), r#"], "a": ["b"]}"#, 1),
            (
                "s.csv",
                "\u{feff}Label;Question;Output;source\r\nyes;a;b;\r\n".into(),
                format!("fail;why?;{quoted};\r\n"),
                "",
                3,
            ),
            (
                "s.tsv",
                "input\toutput\tlabel\na\tb\tpass".into(),
                format!("\nwhy?\t{quoted}\tfail\n"),
                "",
                3,
            ),
            (
                "s.yaml",
                "rows:\n  - input: a\n    output: |\n      - b\n    label: pass\n".into(),
                format!(
                    "  - \"input\": \"why?\"\n    \"output\": {escaped}\n    \"label\": \"fail\"\n"
                ),
                "version: 2\n",
                6,
            ),
        ] {
            let (place, content) = add(file, format!("{before}{after}").as_bytes(), &"why?".into());
            assert_eq!(place, Ok(format!("{file}:{line}")));
            assert_eq!(String::from_utf8(content).unwrap(), format!("{before}{row}{after}"));
        }
    }

    #[test]
    fn a_table_keeps_its_encoding_and_gets_an_id_and_the_passages() {
        let text = "\u{feff}id\tinput\tcontext\toutput\tlabel\r\nx\ta\tc\tb\tpass\r\n";
        let old: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let (place, content) = add("s.txt", &old, &Task::new("why?").context(&["one", "two"]));
        assert_eq!(place, Ok("s.txt:3".into()));
        assert!(content.starts_with(&old) && content[old.len()..].starts_with(b"c\0o\0r\0"));
    }

    #[test]
    fn a_row_that_cannot_be_added_leaves_the_file_alone() {
        let table = "input,output,label\na,b,pass\n";
        for (file, content, task, cause) in [
            ("s.csv", table, Task::new("q").criterion("short"), "it has no column `criterion`"),
            ("s.csv", table, Task::new("Held."), "held.jsonl:1: this output is held out"),
            (
                "s.yaml",
                "[{input: a, output: b, label: pass}]",
                Task::new("q"),
                "s.yaml is unchanged",
            ),
        ] {
            let (place, after) = add(file, content.as_bytes(), &task);
            let error = place.unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
            assert_eq!(after, content.as_bytes());
        }
    }
}
