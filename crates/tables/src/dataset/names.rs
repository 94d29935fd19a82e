//! Comparing names, recognising their roles, and showing them in messages.

use std::cmp::Ordering;

/// A name in lower case, without spaces or punctuation.
fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a user who typed `wanted` may have meant `name`.
pub fn same(name: &str, wanted: &str) -> bool {
    name.chars().flat_map(char::to_lowercase).eq(wanted.chars().flat_map(char::to_lowercase))
}

/// The position of `wanted`, in another letter case if not as typed.
pub fn find<'a>(mut names: impl Iterator<Item = &'a str> + Clone, wanted: &str) -> Option<usize> {
    let wanted = super::cells::label(wanted);
    let exact = names.clone().position(|name| name == wanted);
    exact.or_else(|| names.position(|name| same(name, &wanted)))
}

fn is_noun_with_suffix(name: &str, nouns: &str) -> bool {
    let name = folded(name);
    let suffixes = ["", "s", "id", "ids", "no", "nr", "number", "name", "names", "code"];
    let mut rests = nouns.split(' ').filter_map(|noun| name.strip_prefix(noun));
    rests.any(|rest| suffixes.contains(&rest))
}

/// Whether a column with this name identifies subjects or samples.
pub fn is_id(name: &str) -> bool {
    let nouns = "subject subj sample patient participant individual person donor respondent \
                 animal mouse pair record";
    ["id", "iid", "eid", "usubjid", "seqn", "studyid", "caseid"].contains(&&*folded(name))
        || is_noun_with_suffix(name, nouns)
        || ["_id", " id", ".id"].iter().any(|end| name.to_lowercase().ends_with(end))
}

/// Whether R or pandas gives this name to a column of row names.
pub fn is_row_names(name: &str) -> bool {
    ["", "...1", "Unnamed: 0", "__index_level_0__", "rowname", "Row.names"].contains(&name)
}

/// Whether a column with this name lists variables.
pub fn lists_variables(name: &str) -> bool {
    let nouns = "variable feature probe cpg gene metabolite compound protein marker biomarker \
                 analyte idref ilmn target";
    is_noun_with_suffix(name, nouns)
}

/// Whether a column with this name gives groups.
pub fn is_group(name: &str) -> bool {
    is_noun_with_suffix(name, "group label class condition phenotype treatment status")
}

/// Whether a column with this name holds dates, which a spreadsheet may export as numbers.
pub fn is_date(name: &str) -> bool {
    name.split([' ', '_', '.']).any(|word| same(word, "date") || same(word, "timestamp"))
}

/// Whether this is the accession of a CpG, gene, probe or metabolite.
pub fn is_accession(name: &str) -> bool {
    let prefixes = ["cg", "ENSG", "ENST", "ENSMUSG", "ILMN_", "HMDB"];
    let mut numbers = prefixes.iter().filter_map(|prefix| name.strip_prefix(prefix));
    numbers.any(|rest| rest.bytes().take_while(u8::is_ascii_digit).count() >= 5)
}

/// Whether a covariate with this name has categories even when they are written as numbers.
pub fn is_categorical(name: &str) -> bool {
    let nouns = "batch plate chip slide sentrix site centre center lab cohort race ethnicity";
    is_noun_with_suffix(name, nouns)
}

/// Whether a row with this label summarises the rows above it.
pub fn is_summary(label: &str) -> bool {
    let words = "total totals grandtotal sum mean average median sd stdev min max";
    words.split(' ').any(|word| word == folded(label))
}

/// Name order: runs of digits compare as numbers.
pub fn order(a: &str, b: &str) -> Ordering {
    fn runs(name: &str) -> impl Iterator<Item = (usize, &[u8])> {
        let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| match run[0].is_ascii_digit() {
            true => {
                let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
                (digits.len(), digits)
            }
            false => (usize::MAX, run),
        })
    }
    runs(a).cmp(runs(b)).then_with(|| a.cmp(b))
}

/// A user's text in backquotes, shortened if it is long.
pub fn quote(text: &str) -> String {
    let shown: String = text.chars().take(60).filter(|c| !c.is_control()).collect();
    format!("`{shown}{}`", if text.chars().nth(60).is_some() { "…" } else { "" })
}

/// The first few items, and a count of the rest.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter().fuse();
    let shown = items.by_ref().take(12).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        rest => format!("{shown} and {rest} more"),
    }
}

/// The first few names in backquotes, and a count of the rest.
pub fn quote_all<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    list(names.into_iter().map(|name| quote(name.as_ref())))
}

/// "1 row", "2 rows".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A question that offers the name nearest to a misspelt one, or nothing.
pub fn suggest<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> String {
    let scored = names.map(|name| (strsim::jaro_winkler(&folded(wanted), &folded(name)), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((score, name)) if score > 0.85 => format!(" Did you mean {}?", quote(name)),
        _ => String::new(),
    }
}
