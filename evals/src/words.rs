//! Turning text into words that can be matched.

/// Words that say nothing of a question's topic.
const FILLER: &str = "a about all an and any are as at be by can could do does for from get give has \
    have hello help hi how i if in is it long many me much my need not of on one or please s tell than \
    that the then there this to what when where which who will with work you your";

/// What customers write, and what the handbook calls it.
const SYNONYMS: [(&str, &str); 6] = [
    ("price", "cost"),
    ("delivery", "shipping"),
    ("space", "storage"),
    ("people", "user"),
    ("pictures", "photo"),
    ("download", "export"),
];

/// The words of `text`, in lower case.
pub(crate) fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// The stems of the words that tell what `text` is about, sorted, each once.
pub(crate) fn terms(text: &str) -> Vec<String> {
    let words = words(text);
    let topical = words.iter().filter(|word| !FILLER.split(' ').any(|filler| filler == *word));
    let mut terms: Vec<_> = topical.map(|word| stem(word).to_owned()).collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// Whether `words` hold any of `phrases`, as whole words in a row.
pub(crate) fn mention(words: &[String], phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| {
        let phrase: Vec<_> = phrase.split(' ').collect();
        words.windows(phrase.len()).any(|run| run == phrase)
    })
}

fn stem(word: &str) -> &str {
    let word = SYNONYMS.iter().find(|(said, _)| *said == word).map_or(word, |(_, term)| term);
    let mut stems =
        ["ping", "ing", "ed", "es", "s", "e"].iter().filter_map(|end| word.strip_suffix(end));
    stems.find(|stem| stem.len() >= 3).unwrap_or(word)
}
