//! Compiles and runs the code in the manual.

#![cfg(all(feature = "judge", feature = "schema"))]

macro_rules! pages {
    ($($page:ident),*) => {$(
        #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
        mod $page {}
    )*};
}

pages!(
    agents,
    applications,
    audit,
    baseline,
    cases,
    data,
    judges,
    models,
    projects,
    reports,
    scorers
);
