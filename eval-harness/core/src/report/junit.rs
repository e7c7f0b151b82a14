//! `junit.xml`: one test for each case, and `gate`. It fails exactly where the gate objects.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::Summary;
use super::detail::Allowance;
use super::facts::Fact;
use super::wording::{cut_off, headline};
use crate::gate::Comparison;
use crate::record::GATE;
use crate::text::{one_line, shorten_middle, visible};

/// Bytes from each end of a value.
const FIELD_ENDS: usize = 1000;
const EMBEDDED_BYTES: usize = 8 << 20;

struct Test<'a> {
    name: &'a str,
    /// The element that says why it did not simply pass.
    element: Option<&'static str>,
    message: String,
    comparison: Option<&'a Comparison<'a>>,
}

pub(super) fn write(summary: &Summary<'_>, out: &mut dyn Write) -> io::Result<()> {
    let tests = tests(summary);
    let number = |element| tests.iter().filter(|test| test.element == Some(element)).count();
    let [all, failures, errors, skipped] =
        [tests.len(), number("failure"), number("error"), number("skipped")].map(|n| n.to_string());
    let suite = one_line(&summary.evidence.suite);
    let totals = [("name", &*suite), ("tests", &all), ("failures", &failures), ("errors", &errors)];

    let mut xml = Writer::new_with_indent(out, b' ', 1);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(totals).write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(totals);
        suite.with_attribute(("skipped", &*skipped)).write_inner_content(|xml| {
            properties(summary, xml)?;
            let mut allowance = Allowance::new(EMBEDDED_BYTES);
            tests.iter().try_for_each(|test| testcase(summary, test, &mut allowance, xml))
        })?;
        Ok(())
    })?;
    writeln!(xml.get_mut())
}

fn tests<'a>(summary: &'a Summary<'_>) -> Vec<Test<'a>> {
    let test = |comparison: &'a Comparison<'a>| {
        let case = comparison.case;
        let element = match () {
            () if comparison.is_unresolved() => Some("error"),
            () if !comparison.reasons.is_empty() => Some("failure"),
            () => (comparison.counts.pass == 0).then_some("skipped"),
        };
        let message = headline(comparison);
        Test { name: &case.name, element, message, comparison: Some(comparison) }
    };
    let other = |name, fails: bool, message| Test {
        name,
        element: fails.then_some("failure"),
        message,
        comparison: None,
    };
    let removed = summary.names.removed.iter().map(|name| other(name, true, "removed".to_owned()));
    let gate = other(GATE, !summary.decision.passes(), summary.conclusion());
    summary.decision.comparisons.iter().map(test).chain(removed).chain([gate]).collect()
}

fn properties(summary: &Summary<'_>, xml: &mut Writer<&mut dyn Write>) -> io::Result<()> {
    xml.create_element("properties").write_inner_content(|xml| {
        for (name, value) in [summary.notices(), summary.grounds()].concat() {
            let attributes = [("name", name), ("value", &one_line(&value))];
            xml.create_element("property").with_attributes(attributes).write_empty()?;
        }
        Ok(())
    })?;
    Ok(())
}

fn testcase(
    summary: &Summary<'_>,
    test: &Test<'_>,
    allowance: &mut Allowance,
    xml: &mut Writer<&mut dyn Write>,
) -> io::Result<()> {
    let results = test.comparison.iter().flat_map(|comparison| comparison.results.iter());
    let seconds = results.map(|(_, ended)| ended.latency_us as f64 / 1e6).fold(0.0, |a, b| a + b);
    let (name, time) = (one_line(test.name), format!("{seconds:.3}"));
    let attributes = [("name", &*name), ("classname", &summary.evidence.suite), ("time", &time)];
    let testcase = xml.create_element("testcase").with_attributes(attributes);
    let cut_off = test.comparison.and_then(|comparison| cut_off(comparison.cut_off_attempts()));
    if test.element.is_none() && cut_off.is_none() {
        return testcase.write_empty().map(drop);
    }
    testcase.write_inner_content(|xml| {
        if let Some(element) = test.element {
            let body = body(summary, test, allowance)?;
            allowance.embed(body.len());
            let message = ("message", &*one_line(&test.message));
            let element = xml.create_element(element).with_attribute(message);
            element.write_text_content(BytesText::new(&body))?;
        }
        if let Some(note) = &cut_off {
            xml.create_element("system-out").write_text_content(BytesText::new(note))?;
        }
        Ok(())
    })?;
    Ok(())
}

fn body(summary: &Summary<'_>, test: &Test<'_>, allowance: &mut Allowance) -> io::Result<String> {
    Ok(match test.comparison {
        None if test.name == GATE => {
            let rules = summary.rules().rows.into_iter().map(|row| ("rule", row.join(": ")));
            lines([summary.notices(), summary.rates(), summary.results(), rules.collect()].concat())
        }
        Some(_) if test.element == Some("skipped") => String::new(),
        Some(comparison) if allowance.remains() => {
            let detail = summary.detail(comparison).map_err(io::Error::other)?;
            detail.example.iter().for_each(|line| allowance.read(line));
            lines(detail.facts())
        }
        Some(_) => "left out to bound this file: see run.jsonl".to_owned(),
        None => String::new(),
    })
}

fn lines(facts: Vec<Fact>) -> String {
    let line =
        |(label, text): Fact| format!("{label}: {}\n", visible(&shorten_middle(&text, FIELD_ENDS)));
    facts.into_iter().map(line).collect()
}
