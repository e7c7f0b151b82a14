use eval_harness::golden_set;

const TABLE: &str = concat!("golden/", "a.TSV");

golden_set! { name: table, file: TABLE, system: |_| 1 }
golden_set! { name: yaml, file: "a.yml", system: |_| 1 }

fn main() {}
