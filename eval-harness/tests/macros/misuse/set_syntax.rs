use eval_harness::golden_set;

golden_set! { file: "a.csv", system: |row| 1 }
golden_set! { name: "quoted", file: "a.csv", system: |row| 1 }
golden_set! { name = wrong_separator, file: "a.csv", system: |row| 1 }
golden_set! { name: no_data, system: |row| 1 }
golden_set! { name: no_system, file: "a.csv" }
golden_set! { name: no_comma file: "a.csv", system: |row| 1 }
golden_set! { name: unknown_option, path: "a.csv", system: |row| 1 }
golden_set! { name: repeated_option, file: "a.csv", file: "b.csv", system: |row| 1 }
golden_set! { name: both, file: "a.csv", rows: [{ input: "a" }], system: |row| 1 }
golden_set! { name: no_list, rows: { input: "a" }, system: |row| 1 }
golden_set! { name: no_rows, rows: [], system: |row| 1 }
golden_set! { name: repeated_key, rows: [{ input: "a", "input": "b" }], system: |row| 1 }
golden_set! { name: no_key, rows: [{ 1: "a" }], system: |row| 1 }
golden_set! { name: two_groups, file: "a.csv", group_by: ["a", "b"], system: |row| 1 }
golden_set! { name: system_parameters, file: "a.csv", system: || 1 }
golden_set! { name: scorer_parameters, file: "a.csv", system: |row| 1, scorer: |output| true }
golden_set! { #[should_panic] name: attribute, file: "a.csv", system: |row| 1 }

fn main() {}
