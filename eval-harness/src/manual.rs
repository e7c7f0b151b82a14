//! The manual. Start with the [`tutorial`].

macro_rules! pages {
    ($($page:ident),*) => {
        /// A link's first definition counts, so these take the place of a page's links to files.
        macro_rules! links {
            () => {
                concat!($("[", stringify!($page), "]: crate::manual::", stringify!($page), "\n",)* "[workflow]: crate::manual::workflow\n")
            };
        }
        $(
            #[doc = links!()]
            #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
            pub mod $page {}
        )*
    };
}

pages!(
    agents,
    applications,
    architecture,
    audit,
    baseline,
    cases,
    choosing,
    ci,
    data,
    judges,
    limits,
    models,
    noise,
    performance,
    projects,
    reference,
    reports,
    scorers,
    tutorial
);

#[doc = concat!("A workflow for GitHub Actions.\n\n```yaml\n", include_str!("../docs/evals-workflow.yml"), "```")]
pub mod workflow {}
