//! How near two texts are in meaning, by their embeddings.

use super::asking::wait_for;
use super::model::Model;
use crate::run::Attempt;
use crate::score::Score;
use crate::score::gradable;

impl Model {
    /// The cosine between this embedding model's vectors for `output` and `reference`, as a
    /// [graded](Score::graded) score. A negative cosine counts as 0.
    ///
    /// ```
    /// use eval_harness::{Attempt, Score, judge::Model};
    ///
    /// const EMBEDDER: Model = Model::named("text-embedding-3-small");
    ///
    /// fn is_on_topic(reply: &str, attempt: &Attempt) -> Score {
    ///     EMBEDDER.similarity(reply, "Refunds take five days.", attempt).threshold(0.7)
    /// }
    /// ```
    pub fn similarity(&self, output: &str, reference: &str, attempt: &Attempt) -> Score {
        wait_for(attempt, || self.similarity_async(output, reference, attempt))
    }

    /// As [`similarity`](Self::similarity).
    pub async fn similarity_async(
        &self,
        output: &str,
        reference: &str,
        attempt: &Attempt,
    ) -> Score {
        let score = match gradable(output) {
            _ if !self.is_built_in() => Score::unknown("embeddings need a `Model::named`"),
            _ if reference.trim().is_empty() => Score::unknown("the reference is empty"),
            Err(score) => score,
            Ok(answer) => {
                let attempt = &attempt.for_judge();
                let embed = async { self.client()?.embed(&[&answer, reference], attempt).await };
                let vectors = Box::pin(embed).await;
                vectors.map_or_else(Score::unknown, |vectors| cosine(&vectors))
            }
        };
        score.comparing(output, reference)
    }
}

fn cosine(vectors: &[Vec<f32>]) -> Score {
    let dot = |a: &[f32], b: &[f32]| -> f64 {
        a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
    };
    match vectors {
        // A vector of zeros gives NaN, and so no verdict.
        [a, b] if a.len() == b.len() => {
            let cosine = dot(a, b) / (dot(a, a) * dot(b, b)).sqrt();
            Score::graded(cosine.clamp(0.0, 1.0), "cosine similarity")
        }
        _ => Score::unknown("the model did not return two vectors of one length"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_two_sound_vectors_have_a_cosine() {
        let value = |vectors: &[&[f32]]| {
            cosine(&vectors.iter().map(|vector| vector.to_vec()).collect::<Vec<_>>()).value()
        };
        assert_eq!(value(&[&[3.0, 4.0], &[8.0, 6.0]]), Some(0.96));
        assert_eq!(value(&[&[1.0, 0.0], &[-1.0, 0.0]]), Some(0.0));
        assert_eq!(value(&[&[0.0, 0.0], &[1.0, 0.0]]), None);
        assert_eq!(value(&[&[1.0], &[1.0, 0.0]]), None);
        assert_eq!(value(&[&[], &[]]), None);
        assert_eq!(value(&[&[1.0]]), None);
    }
}
