//! What the LaTeX commands in a reply mean for its answer.

pub(super) enum Command<'a> {
    /// Stands for this plain text.
    Text(&'a str),
    /// Only styles its argument.
    Style,
    /// Has an argument that is not shown.
    Hidden,
    Box,
    Fraction,
}

/// The command that `text` opens with, and what follows it. One that is not known stays as it is
/// written, and so counts as a symbol of an expression.
pub(super) fn command(text: &str) -> Option<(Command<'_>, &str)> {
    let named = text.strip_prefix('\\')?;
    let letters = named.bytes().take_while(u8::is_ascii_alphabetic).count();
    let (name, rest) =
        named.split_at(if letters > 0 { letters } else { named.ceil_char_boundary(1) });
    let plain = match name {
        "boxed" | "fbox" | "framebox" => return Some((Command::Box, rest)),
        "frac" | "dfrac" | "tfrac" | "cfrac" | "nicefrac" => {
            return Some((Command::Fraction, rest));
        }
        "text" | "textbf" | "textit" | "textrm" | "textsf" | "texttt" | "textnormal" | "mbox"
        | "mathrm" | "mathbf" | "mathit" | "mathsf" | "mathtt" | "boldsymbol" | "bm" | "emph"
        | "underline" | "num" => return Some((Command::Style, rest)),
        "begin" | "end" | "color" | "textcolor" | "tag" | "label" | "hspace" | "cite" => {
            return Some((Command::Hidden, rest));
        }
        "!" | "left" | "right" | "big" | "Big" | "bigl" | "bigr" | "displaystyle" | "textstyle"
        | "bf" | "rm" | "large" | "Large" => "",
        "," | ";" | ":" | " " | "thinspace" => " ",
        "quad" | "qquad" | "therefore" | "implies" | "Rightarrow" | "Longrightarrow"
        | "rightarrow" | "to" | "checkmark" | "square" | "blacksquare" => " ; ",
        "(" | ")" | "[" | "]" | "$" | "euro" | "pounds" => "$",
        // An escaped line break, as in a reply that is JSON.
        "\\" | "n" | "newline" | "\n" => "\n",
        _ if name.strip_prefix('n').is_some_and(|it| it.starts_with(char::is_uppercase)) => {
            return Some((Command::Text("\n"), &named[1..]));
        }
        "approx" | "simeq" | "sim" | "equiv" => "=",
        "times" | "cdot" => "×",
        "div" => "÷",
        "pm" => "±",
        "le" | "leq" => "≤",
        "ge" | "geq" => "≥",
        "sqrt" => "√",
        "pi" => "π",
        "mu" => "µ",
        "Omega" => "Ω",
        "circ" | "degree" => "°",
        "dots" | "ldots" => "…",
        _ if letters > 0 => &text[..=letters],
        escaped => escaped,
    };
    Some((Command::Text(plain), rest))
}
