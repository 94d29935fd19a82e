//! Mutated study files give a study or an error, and never a panic or a hang.
//!
//! `GAUSSNET_FUZZ=1000000` makes the run longer.

use gaussnet_core::Seed;

use crate::toy::{BASE, parse};

const RICH: &str = r#"title = "Größe"
seed = 1
replicates = 3
show = ["auc"]
reference = "cl"
[[data]]
generator = ["chain", "nearest-neighbours"]
p = [10, 30]
n = [50, 100]
n2 = [60, 70]
linked = [["n", "n2"]]
truth = ["identical", "differential"]
exclude = [{ p = 30, n = [50] }]
[[data]]
generator = "community"
p = 12
n = 20
within = 0.5
[[method]]
kind = ["cl", "spike-slab"]
iterations = 1000
burn_in = 700
chains = 2
[[method]]
kind = "smc"
prior = ["uniform", "multiplicative"]
particles = 100
skip = { p = 30 }
[[method]]
kind = "guess"
extra = { a = [1, 2], b = { c = [[1, 2]] } }
"#;

const VALUES: &str = r#"0 1 2 3 -1 0.5 1e308 1e-320 nan -inf 9223372036854775807 18446744073709551615
4294967296 2000 "" "é" 'p' 'n' true [] [[]] {} [{}] {p=[]} [1,1.0] [2,3,4] ['p','p'] 1979-05-27"#;

const PIECES: &str = "[ ] [[ ]] { } = , . \" ' # \n \r\n \u{feff} \0 é linked exclude skip name kind \
                      [data] [[data]] [[method]] [data.p] [[data.exclude]]";

fn mutate(text: &mut String, seed: Seed) {
    let pick = |name: &str, count: usize| seed.child(name).to_u64() as usize % count;
    let of = |words: Vec<&'static str>| words[pick("word", words.len())];
    let at = text.floor_char_boundary(pick("at", text.len() + 1));
    let start = text[..at].rfind('\n').map_or(0, |k| k + 1);
    let end = text[at..].find('\n').map_or(text.len(), |k| at + k);
    match (pick("how", 8), text[start..end].find('=')) {
        (0, _) => text.insert_str(at, of(PIECES.split(' ').collect())),
        (1, _) => text.replace_range(at..text.ceil_char_boundary(at + pick("cut", 9)), ""),
        (2, _) | (_, None) => text.replace_range(start..end, ""),
        (3, _) => text.insert_str(start, &format!("{}\n", of(RICH.lines().collect()))),
        (_, Some(sign)) => {
            text.replace_range(start + sign + 1..end, of(VALUES.split_whitespace().collect()))
        }
    }
}

#[test]
fn mutated_studies_are_read_or_refused() {
    let cases = std::env::var("GAUSSNET_FUZZ").map_or(2000, |cases| cases.parse().unwrap());
    parse(RICH).unwrap_or_else(|error| panic!("{error}"));
    let mut accepted = 0;
    for case in 0..cases {
        let mut text = [RICH, BASE][case as usize % 2].to_string();
        (0..=case as usize % 3).for_each(|k| mutate(&mut text, Seed::new(case).nth(k)));
        let read = std::panic::catch_unwind(|| parse(&text).is_ok());
        accepted += u64::from(read.unwrap_or_else(|_| panic!("case {case}:\n{text}")));
    }
    assert!((cases / 20..cases).contains(&accepted), "{accepted} of {cases} were accepted");
}
