//! `result.json`: the findings for other programs.

use gaussnet_tables::dataset::Group;
use serde_json::{Value, json};

use super::{Analysis, Fitted, Pair, at};

pub fn document(analysis: &Analysis, files: &[String]) -> String {
    let data = &analysis.data;
    let test = analysis.test.as_ref().map(|test| &test.estimate);
    let model = analysis.model.as_ref().map(|model| &model.estimate);
    let networks = analysis.groups();
    let group = |(k, group): (usize, &Group)| {
        let edges = networks.get(k).map(|(_, network)| network.graph.edge_count());
        json!({ "name": group.name, "n": group.ids.len(), "edges": edges })
    };
    let differing = analysis.difference().map(|difference| {
        let edge = |pair: Pair| {
            json!({
                "from": data.variables[pair.from],
                "to": data.variables[pair.to],
                "change": difference.change[pair.index],
                "q_value": at(&difference.q_value, pair),
            })
        };
        analysis.differing().into_iter().map(edge).collect::<Vec<_>>()
    });
    let result = json!({
        "verdict": analysis.verdict(),
        "differential": test.and_then(|test| test.differential),
        "p_value": test.and_then(|test| test.p_value),
        "probability_differential": model.and_then(|model| model.probability_differential),
        "differing_edges": differing,
        "converged": model.and_then(|model| model.convergence).map(|c| c.converged),
        "groups": data.groups.iter().enumerate().map(group).collect::<Vec<_>>(),
        "paired": data.paired,
        "variables": data.file_order.iter().map(|&i| &data.variables[i]).collect::<Vec<_>>(),
        "covariates": data.covariates,
        "transform": analysis.transform,
        "notes": data.notes,
        "model": analysis.model.as_ref().map(method),
        "test": analysis.test.as_ref().map(method),
        // Text, since R reads large integers as doubles.
        "seed": analysis.seed.to_string(),
        "version": env!("CARGO_PKG_VERSION"),
        "files": files,
    });
    format!("{result:#}\n")
}

fn method(Fitted { method, estimate }: &Fitted) -> Value {
    json!({
        "kind": method.kind,
        "version": method.version,
        "settings": method.settings,
        "numbers": estimate.numbers,
        "r_hat": estimate.convergence.and_then(|convergence| convergence.r_hat),
        "ess": estimate.convergence.and_then(|convergence| convergence.ess),
    })
}

/// The files that a `result.json` lists.
pub fn listed_files(document: &[u8]) -> Vec<String> {
    let mut result: Value = serde_json::from_slice(document).unwrap_or_default();
    let files = result.get_mut("files").map(Value::take).unwrap_or_default();
    serde_json::from_value(files).unwrap_or_default()
}
