//! The unit of storage: one line that holds some replicates of one job.
//!
//! A line is `checksum TAB key TAB head TAB body`, where the head and the body are JSON.

use gaussnet_core::Chart;
use serde::{Deserialize, Serialize};

/// A stored metric: its network, empty for the whole fit, and its name.
pub type Field = (String, String);

/// What a block holds. Finding what is missing needs no more than this.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Head {
    /// The replicates, counting from 1.
    pub replicates: Vec<u32>,
    /// Whether they failed. A block has only failures or none.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub failed: bool,
    /// Whether the first replicate was asked for its charts.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub detail: bool,
    /// The metrics that each of the replicates has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub metrics: Vec<Field>,
}

/// The results themselves, in the order of [`Head::replicates`].
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Body {
    /// How long each fit took.
    pub nanoseconds: Vec<u64>,
    /// Each replicate's metrics in turn. `None` is undefined.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<Option<f64>>,
    /// Why each replicate failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<String>,
    /// The first replicate's diagnostics.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub charts: Vec<Chart>,
}

/// A line whose checksum is right.
pub struct Line<'a> {
    pub key: &'a str,
    head: &'a str,
    body: &'a str,
}

impl<'a> Line<'a> {
    /// The text of a block, with its newline.
    pub fn encode(key: &str, head: &Head, body: &Body) -> String {
        let content = format!("{key}\t{}\t{}\n", json(head), json(body));
        format!("{}\t{content}", checksum(&content))
    }

    /// `None` if the line is cut short or altered.
    pub fn verify(line: &'a [u8]) -> Option<Self> {
        let (check, content) = std::str::from_utf8(line).ok()?.split_once('\t')?;
        let (key, rest) = content.split_once('\t')?;
        let (head, body) = rest.split_once('\t')?;
        (check == checksum(content)).then_some(Self { key, head, body })
    }

    pub fn head(&self) -> Option<Head> {
        serde_json::from_str(self.head).ok()
    }

    /// The head and the body, if they agree in length.
    pub fn decode(&self) -> Option<(Head, Body)> {
        let (head, body): (Head, Body) = (self.head()?, serde_json::from_str(self.body).ok()?);
        let rows = head.replicates.len();
        let whole = body.nanoseconds.len() == rows
            && body.values.len() == rows * head.metrics.len()
            && body.reasons.len() == if head.failed { rows } else { 0 };
        whole.then_some((head, body))
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("blocks are plain data")
}

fn checksum(content: &str) -> String {
    blake3::hash(content.as_bytes()).to_hex()[..16].into()
}
