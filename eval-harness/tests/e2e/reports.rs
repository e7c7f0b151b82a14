//! What each report says, and that users' text stays text in all of them.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Map, Value, json};

use crate::kit::{BASELINE, Project, Puppet, Ran};

/// Text that would steer a terminal, a CI runner, or a parser of HTML, Markdown or XML.
pub const AWKWARD: &str = "<img src=x></script><!-- ]]> &amp; a|b \\| `c` **d** [e](f) @team 5%0A\
    \u{1b}[2J\0\r\u{85}\u{202e}\u{ffff}\n::error::made up\n##[error]made up";

static BUILT: LazyLock<Project> = LazyLock::new(|| {
    let project = Project::new("help-desk", include_str!("suites/desk.rs"));
    project.build();
    project
});

/// Sixty made-up tickets in three slices.
pub struct Desk {
    pub project: Project,
    pub attempts: usize,
    model: &'static str,
    input: fn(usize) -> String,
}

fn ticket(number: usize) -> String {
    let asks = ["Can I get a refund for", "When will you deliver", "Why was I billed twice for"];
    format!("{} order {}?", asks[number % 3], 4100 + number)
}

impl Desk {
    fn new(name: &str, attempts: usize, model: &'static str, input: fn(usize) -> String) -> Self {
        let project = Project::empty(name);
        project.install(&BUILT.binary());
        let row = |number: usize| {
            let tag = if input(number) == ticket(number) {
                ["refunds", "delivery", "billing"][number % 3]
            } else {
                AWKWARD
            };
            let row = json!({"id": format!("t{number:02}"), "input": input(number), "tags": [tag],
                "expected": "14"});
            format!("{row}\n")
        };
        project.write("tickets.jsonl", (0..60).map(row).collect::<String>());
        project
            .write("tone.csv", "id,input,output,label\nkind,Hi,Hello,pass\nrude,Hi,Go away,fail\n");
        Self { project, attempts, model, input }
    }

    fn replies(&self, reply: impl Fn(usize) -> Vec<String>) {
        let replies: Map<_, _> = (0..60).map(|n| ((self.input)(n), reply(n).into())).collect();
        self.project.write("replies.json", Value::from(replies).to_string());
    }

    pub fn command(&self, flags: &[&str]) -> Command {
        self.replaying(&[flags, &["--live"]].concat())
    }

    pub fn replaying(&self, flags: &[&str]) -> Command {
        let mut command = self.project.evals(flags);
        command.env("ATTEMPTS", self.attempts.to_string()).env("MODEL", self.model);
        command
    }

    /// Twelve refund tickets regress, six are won, and four go on failing. With repeats, two are flaky.
    pub fn changed(name: &str, attempts: usize) -> Self {
        Self::new(name, attempts, "small-v2", ticket).with_changes()
    }

    /// The same changes, in an agent that is scored in parts.
    pub fn agent(name: &str) -> Self {
        Self::new(name, 1, "agent", ticket).with_changes()
    }

    fn with_changes(self) -> Self {
        let days = |days: usize| {
            format!("We are sorry about that. It will be settled within {days} days.")
        };
        let vague = || "We are sorry about that. Please ask again later.".to_owned();
        self.replies(|n| vec![if n >= 50 { vague() } else { days(14) }]);
        Ran::of(&mut self.command(&["--accept"])).exits(0);
        self.replies(|n| match n {
            ..36 if n % 3 == 0 => vec![days(30 + n)],
            40 | 41 => vec![days(14), days(14), vague(), days(14)],
            56.. => vec![vague()],
            _ => vec![days(14)],
        });
        self
    }

    /// A run scored by a judge that accepts too much, and is marked uncalibrated.
    pub fn judged(&self) -> Ran {
        Ran::of(&mut self.command(&["--calibrate", "--held-out"])).says("1 false accept");
        Ran::of(self.command(&["--report=html,junit"]).env("JUDGED", "1"))
    }

    /// Every input, tag, label, output, log and reason is awkward or long. One case is unresolved.
    pub fn awkward(name: &str) -> Self {
        let desk = Self::new(name, 1, "<b>a|b</b>\n::error::made up", |n| format!("{AWKWARD} {n}"));
        desk.replies(|_| vec![format!("{AWKWARD} 14")]);
        Ran::of(&mut desk.command(&["--accept"])).exits(0);
        desk.replies(|n| match n {
            0 => vec![format!("unknown: {AWKWARD}")],
            1 => vec!["語e\u{301}".repeat(5000)],
            2 => vec![AWKWARD.to_owned()],
            _ => vec![format!("{}{AWKWARD}", "|`".repeat(400))],
        });
        desk
    }
}

fn file(ran: &Ran, name: &str) -> String {
    fs::read_to_string(ran.run_folder().join(name)).unwrap()
}

fn page_data(ran: &Ran) -> Value {
    let page = file(ran, "report.html");
    let (_, data) = page.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap()
}

fn on_github<'a>(command: &'a mut Command, project: &Project) -> &'a mut Command {
    command
        .envs([("CI", "true"), ("GITHUB_ACTIONS", "true")])
        .env("GITHUB_WORKSPACE", project.root.parent().unwrap())
        .env("GITHUB_STEP_SUMMARY", project.path("job.md"))
}

fn commands(text: &str) -> Vec<&str> {
    text.lines().filter(|line| line.trim_start().starts_with("::")).collect()
}

#[test]
fn many_failures_read_as_a_few_patterns() {
    let desk = Desk::changed("report-patterns", 1);
    let ran = Ran::of(&mut desk.command(&[]));
    let report = ran.blocks(&["regression", "win"]);
    assert_eq!(
        report["failures"]["by_cause"][0],
        json!({"outcome": "fail", "cause": "the last number is #, expected #", "cases": 12,
            "regressions": 12, "examples": ["tickets::t00", "tickets::t03", "tickets::t06"]})
    );
    assert_eq!(report["failures"]["by_cause"][1]["cases"], 4);
    assert_eq!(
        report["failures"]["by_slice"][0],
        json!({"slice": "refunds", "cases": 13, "of": 20, "regressions": 12})
    );
    assert_eq!(report["coverage"]["slices"], json!({"billing": 20, "delivery": 20, "refunds": 20}));

    ran.says("12 the last number is #, expected # (12 regressions)").says("13/20 refunds");
    ran.says("and 5 more, listed in the reports").says("/report.html\n");
    assert!(ran.stdout.lines().filter(|line| !line.starts_with("test ")).count() < 70, "{ran}");

    let markdown = file(&ran, "summary.md");
    assert!(markdown.starts_with("## `help-desk/evals`: block (12 regressions, 6 wins)\n"));
    assert!(markdown.contains("| `tickets::t50` | win |"), "{markdown}");
    assert!(markdown.contains(report["evidence"]["data"][0]["sha256"].as_str().unwrap()));
}

#[test]
fn the_terminal_shows_a_long_output_as_a_diff() {
    let desk = Desk::changed("report-diff", 1);
    let ran = Ran::of(&mut desk.command(&["t00"]));
    ran.says("diff: We are sorry about that. It will be settled within [-14-]{+30+} days.\n");
    ran.never_says("before: We are").never_says("interval").never_says("p = ");
    let (green, red) = ("\u{1b}[32m", "\u{1b}[31m");
    Ran::of(&mut desk.command(&["t00", "--color=always"]))
        .says(&format!("{green}[-14-]"))
        .says(&format!("{red}{{+30+}}"));
    Ran::of(&mut desk.command(&[])).says("-10.0 points over 60 paired cases (95% interval");
}

#[test]
fn a_passing_run_ends_in_a_few_lines() {
    let puppet = Puppet::new("report-brief", &Puppet::numbered(12));
    puppet.set(json!({"min_pass_rate": 0.5, "max_p95_ms": 60_000})).script("c03=F").accept();
    let ran = puppet.run(&[]);
    let lines = ran.exits(0).stdout.lines().map(str::trim);
    let said = lines.filter(|line| !line.is_empty() && !line.starts_with("test "));
    let said: Vec<_> = said.filter(|line| !line.starts_with("reports: ")).collect();
    let ending = ["now: 91.7% (11/12), as before", "cases: 1 known to fail", "ok: 2 rules"];
    assert_eq!(said, [&["running 13 tests"][..], &ending, &["gate: pass"]].concat());

    let lost = puppet.script("c03=F c04=F").run(&[]);
    lost.says("now: 83.3% (10/12), 95% interval").says("-8.3 points over 12 paired cases\n");
}

#[test]
fn a_new_case_that_passes_reads_unlike_one_that_fails() {
    let puppet = Puppet::new("report-new", "a");
    puppet.accept().rows("a bad good").set(json!({"pin": 3})).script("bad=F");
    let ran = puppet.run(&[]);
    ran.blocks(&["added"]);
    ran.says("set::good ... ok (new)").says("added, passes: set::good").never_says("input: good");
    ran.says("set::bad ... FAILED").says("added, fails: set::bad").says("input: bad");
    puppet.script("").run(&[]).says("gate ... FAILED").blocks(&["added"]);
}

#[test]
fn the_claims_follow_from_the_run() {
    let puppet = Puppet::new("report-claims", "a b c d");
    let doubts =
        |flags: &[&str]| puppet.run(flags).report()["claims"]["does_not_support"].to_string();
    assert!(doubts(&[]).contains("no baseline"));
    puppet.accept();
    let passing = doubts(&[]);
    for doubt in ["the set is small", "4 cases had one attempt", "no permission to release"] {
        assert!(passing.contains(doubt), "{passing}");
    }
    assert!(!passing.contains("no verdict") && !passing.contains("whole suite"));
    assert!(doubts(&["set::a"]).contains("covers 1 of 4 cases"));
    puppet.script("a=?").set(json!({"attempts": 2}));
    let unresolved = doubts(&[]);
    assert!(
        unresolved.contains("no verdict for 2 attempts") && !unresolved.contains("one attempt")
    );
}

#[test]
fn gains_that_come_with_a_new_scorer_do_not_turn_a_rise_into_a_fall() {
    let puppet = Puppet::new("report-new-scorer", "a b c d");
    puppet.script("a=F b=F c=F").accept();
    let code = puppet.entry("a")["code"].as_str().unwrap().to_owned();
    puppet.edit(BASELINE, &code, "0123456789abcdef");
    let ran = puppet.script("d=F").run(&[]);
    let claims =
        &ran.says("+50.0 points over 4 paired cases").blocks(&["regression", "edited"])["claims"];
    assert!(!claims["supports"].to_string().contains("lower"), "{claims}");
    assert!(claims["does_not_support"].to_string().contains("3 cases gained a pass"), "{claims}");
}

#[test]
fn the_page_is_written_on_request_and_for_local_changes() {
    let puppet = Puppet::new("report-when", "a b");
    let written = |ran: Ran| {
        ["summary.md", "report.html", "junit.xml"].map(|name| ran.run_folder().join(name).exists())
    };
    puppet.accept();
    assert_eq!(written(puppet.run(&[])), [true, false, false]);
    assert_eq!(written(puppet.run(&["--report", "html,junit"])), [true, true, true]);
    puppet.script("a=F");
    assert_eq!(written(Ran::of(puppet.evals(&[]).env("CI", "true"))), [true, false, false]);
    assert_eq!(written(puppet.run(&[])), [true, true, false]);
    let accepted = puppet.run(&["--accept", "--from", "last", "--reason", "so be it"]);
    assert_eq!(written(accepted), [true, false, false], "the page would still say block");
}

#[test]
fn junit_fails_where_the_gate_objects() {
    let puppet = Puppet::new("report-junit", "gone known lost open same");
    puppet.script("known=F").accept();
    puppet.rows("known lost open same").set(json!({"pin": 4})).script("known=F lost=F open=?");
    let xml = file(puppet.run(&["--report", "junit"]).exits(1), "junit.xml");
    assert!(xml.contains(r#"tests="6" failures="3" errors="1" skipped="1""#), "{xml}");
    for (name, element) in [
        ("set::known", r#"<skipped message="known failure""#),
        ("set::lost", r#"<failure message="regression">at: cases.jsonl:2"#),
        ("set::open", r#"<error message="unresolved""#),
        ("set::gone", r#"<failure message="removed""#),
        ("gate", r#"<failure message="block ("#),
    ] {
        let (_, rest) = xml.split_once(&format!(r#"<testcase name="{name}""#)).unwrap();
        assert!(rest.lines().nth(1).unwrap().contains(element), "{name} in {xml}");
    }
}

#[test]
fn github_gets_the_summary_and_as_many_annotations_as_it_shows() {
    let desk = Desk::changed("report-github", 1);
    desk.project.write("job.md", "earlier\n");
    let ran = Ran::of(on_github(&mut desk.command(&[]), &desk.project));
    assert_eq!(desk.project.read("job.md"), format!("earlier\n{}\n", file(&ran, "summary.md")));
    let annotations = commands(&ran.stdout);
    let of = |level| annotations.iter().filter(|line| line.starts_with(level)).count();
    assert_eq!((of("::error "), of("::warning ")), (10, 6));
    let second =
        "::error file=report-github/tickets.jsonl,line=4,title=regression%3A tickets%3A%3At03::";
    assert!(annotations[1].starts_with(second), "{ran}");
    ran.says("3 more cases have no annotation");

    let json = Ran::of(on_github(&mut desk.command(&["--format=json"]), &desk.project));
    assert!(json.stdout.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), "{json}");
    assert_eq!(commands(&json.stderr).len(), 16);
    assert!(commands(&Ran::of(&mut desk.command(&[])).stdout).is_empty());

    let full = "x".repeat((1 << 20) - 100);
    desk.project.write("job.md", &full);
    Ran::of(on_github(&mut desk.command(&[]), &desk.project)).exits(1).says("limit of 1 MiB");
    assert_eq!(desk.project.read("job.md").len(), full.len());
}

#[test]
fn the_processes_of_a_nextest_run_add_one_job_summary() {
    let puppet = Puppet::new("report-nextest", "a b c");
    puppet.accept().script("b=F");
    let mut annotations = 0;
    // The gate may come last, and a retry later still.
    for name in ["set::a", "set::b", "set::c", "gate", "set::c"] {
        let mut command = puppet.evals(&["--exact", name, "--nocapture"]);
        let ran = Ran::of(on_github(&mut command, &puppet).env("NEXTEST_RUN_ID", "one"));
        annotations += commands(&ran.stdout).len();
    }
    assert_eq!(puppet.read("job.md").matches("block (1 regression)").count(), 1);
    assert_eq!(annotations, 1);
}

#[test]
fn users_text_stays_text_in_every_report() {
    let desk = Desk::awkward("report-awkward");
    let ran = Ran::of(on_github(&mut desk.command(&["--report=html,junit"]), &desk.project));
    ran.exits(1).says(r"\u{1b}[2J\u{0}\r").never_says("##[");
    let [markdown, page, xml] =
        ["summary.md", "report.html", "junit.xml"].map(|name| file(&ran, name));
    for text in [&ran.stdout, &markdown, &page, &xml] {
        let steers = |c: char| c.is_control() && c != '\n' || "\u{202e}\u{ffff}".contains(c);
        assert_eq!(text.chars().find(|&c| steers(c)), None);
        assert!(text.contains("語e\u{301}"));
        assert!(!text.contains("語e…") && !text.contains("… \u{301}"), "cut within a character");
    }

    let annotations = commands(&ran.stdout);
    assert_eq!(annotations.len(), 10);
    assert!(annotations.iter().all(|line| line.starts_with("::error file=")));
    assert!(annotations[0].contains("5%250A"));

    assert!(!page.contains("<img") && !xml.contains("<img") && !xml.contains("]]>"));
    let input = &page_data(&ran)["cases"][0]["text"]["input"];
    assert!(input.as_str().unwrap().starts_with("<img src=x></script><!-- ]]> &amp; a|b \\| `c`"));

    assert!(markdown.chars().count() < 65_536);
    let (mut shown, mut in_code) = (String::new(), false);
    for event in Parser::new_ext(&markdown, Options::all()) {
        match event {
            Event::Start(tag @ (Tag::Link { .. } | Tag::Image { .. })) => panic!("{tag:?}"),
            Event::Html(html) => assert!(html.contains("details>"), "{html}"),
            Event::InlineHtml(html) => {
                in_code = &*html == "<code>";
                assert!(in_code || &*html == "</code>", "{html}");
            }
            Event::Text(text) if in_code => shown += &text,
            Event::Text(text) => assert!(!text.contains("@team"), "{text}"),
            _ => {}
        }
    }
    assert!(
        shown.contains(r"<img src=x></script><!-- ]]> &amp; a|b \| `c` **d** [e](f)"),
        "{shown}"
    );
}

#[test]
fn every_report_names_an_uncalibrated_judge() {
    let ran = Desk::changed("report-judge", 1).judged();
    let warning = "is not fit, and gates as uncalibrated: still a draft";
    for name in ["summary.md", "report.html", "junit.xml"] {
        assert!(file(&ran, name).contains(warning), "{name}");
    }
    let doubts = ran.says(warning).report()["claims"]["does_not_support"].to_string();
    assert!(doubts.contains("`tone`: an uncalibrated judge"), "{doubts}");
    let markdown = file(&ran, "summary.md");
    assert!(markdown.contains("| pass | 1 | 0 |\n| fail | 1 | 0 |"), "{markdown}");
}

#[test]
fn a_page_says_where_it_shortened_an_output() {
    let puppet = Puppet::new("report-long", "long short");
    let data = page_data(&puppet.script("long=L").run(&["--report=html"]));
    let [long, short] = [0, 1].map(|at| &data["cases"][at]["text"]);
    assert!(long["attempts"][0]["output"].as_str().unwrap().len() < 9000);
    assert_eq!((&long["is_cut"], &short["is_cut"]), (&json!(true), &json!(false)));
}

#[test]
fn a_report_whose_feature_is_off_is_refused_before_anything_runs() {
    let evals = r#"
        #[eval_harness::eval_case]
        fn runs() { std::fs::write("ran", "").unwrap() }
        fn main() -> std::process::ExitCode { eval_harness::suite!(expected_cases = 1).run() }
    "#;
    let project = Project::new("report-off", evals);
    project.edit("Cargo.toml", "features = []", "default-features = false").build();
    let ran = project.run(&["--report=html,junit"]);
    ran.exits(2).says("needs the `html` feature").says("needs the `junit` feature");
    assert!(!project.path("ran").exists());
}

#[test]
fn every_key_of_the_json_report_is_documented() {
    fn keys(value: &Value, found: &mut Vec<String>) {
        const NAMED_BY_USERS: [&str; 8] = [
            "slices",
            "labels",
            "policy",
            "metrics",
            "parts",
            "confusion",
            "pass_at_k",
            "pass_all_k",
        ];
        value.as_array().into_iter().flatten().for_each(|item| keys(item, found));
        for (key, value) in value.as_object().into_iter().flatten() {
            found.push(key.clone());
            if !NAMED_BY_USERS.contains(&&**key) {
                keys(value, found);
            }
        }
    }
    let desk = Desk::changed("report-keys", 4);
    desk.project.commit();
    let mut found = Vec::new();
    keys(&Ran::of(&mut desk.command(&[])).report(), &mut found);
    keys(&desk.judged().report(), &mut found);
    assert!(found.len() > 200);
    found.retain(|key| !include_str!("../../../docs/reports.md").contains(&format!("`{key}`")));
    assert_eq!(found, [""; 0]);
}
