//! A small help desk that routes messages, answers from its handbook, and has an agent for orders.
//!
//! Each module ends with its eval cases, which only the `evals` feature compiles.
//!
//! ```
//! let reply = evals::reply("How long is the free trial?");
//! assert_eq!(reply.route, evals::Route::Answer);
//! assert!(reply.text.contains("21 days"));
//! ```

mod compare;
mod desk;
mod handbook;
mod model;
mod orders;
mod reword;
mod router;
mod words;

pub use desk::{Reply, reply};
pub use model::ModelError;
pub use orders::OrderAgent;
#[cfg(feature = "evals")]
pub use reword::evals::AGREES;
pub use reword::reworded_reply;
pub use router::Route;
