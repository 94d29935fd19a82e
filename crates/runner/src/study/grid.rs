//! Expands one `[data]` or `[[method]]` block into its combinations of settings.
//!
//! The work is done on toml's spanned tree, so that an error in any combination has its line.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::problem::{Checked, Problem, Span};
use crate::limits;

pub type Node<'i> = Spanned<DeValue<'i>>;

/// A setting of the block, with one level or several.
struct Axis<'i> {
    /// Its key, after those of any nested tables and a dot.
    name: String,
    levels: Vec<Node<'i>>,
    values: Vec<Value>,
    /// Axes with the same dimension move together.
    dimension: usize,
}

/// A block's settings, with lists as axes.
pub struct Grid<'i> {
    span: Span,
    table: DeTable<'i>,
    axes: Vec<Axis<'i>>,
    exclusions: Vec<Rule>,
}

/// One combination: a level for each dimension.
pub struct Point<'g, 'i> {
    grid: &'g Grid<'i>,
    levels: Vec<usize>,
}

impl<'i> Grid<'i> {
    /// Reads a block's settings, its `linked` and its `exclude`.
    pub fn new(mut table: DeTable<'i>, span: Span) -> Checked<Self> {
        let (linked, exclude) = (table.remove("linked"), table.remove("exclude"));
        let mut axes = Vec::new();
        collect_axes(&table, "", &mut axes)?;
        let mut grid = Self { span, table, axes, exclusions: Rule::list(exclude)? };
        if let Some(linked) = linked {
            grid.link(&linked)?;
        }
        grid.refuse_repeats()?;
        Ok(grid)
    }

    /// The settings' names in the file's order, each with whether it has several levels.
    pub fn names(&self) -> impl Iterator<Item = (&str, bool)> {
        self.axes.iter().map(|axis| (axis.name.as_str(), axis.levels.len() > 1))
    }

    /// Calls `visit` on each combination that is not excluded. The first setting varies slowest.
    pub fn each(&self, mut visit: impl FnMut(&Point<'_, 'i>) -> Checked<()>) -> Checked<()> {
        let sizes = self.sizes();
        let count = sizes.iter().fold(1usize, |count, &size| count.saturating_mul(size));
        if count.saturating_mul(self.axes.len().div_ceil(100)) > limits::JOBS {
            let message = format!("this grid is past the limit of {} combinations", limits::JOBS);
            return Err(Problem::at(self.span.clone(), message).help("split the study"));
        }
        let mut used = vec![false; self.exclusions.len()];
        let mut kept = 0;
        for mut index in 0..count {
            let mut levels = vec![0; sizes.len()];
            for (level, size) in levels.iter_mut().zip(&sizes).rev() {
                (*level, index) = (index % size, index / size);
            }
            let point = Point { grid: self, levels };
            if !Rule::any(&self.exclusions, &mut used, |name| point.value(name).cloned()) {
                kept += 1;
                visit(&point)?;
            }
        }
        let names: Vec<&str> = self.names().map(|(name, _)| name).collect();
        Rule::require_used(&self.exclusions, &used, &names)?;
        match self.exclusions.first() {
            Some(rule) if kept == 0 => Err(Problem::at(rule.span.clone(), "nothing is left")),
            _ => Ok(()),
        }
    }

    /// The number of levels in each dimension. A dimension has the index of its first axis.
    fn sizes(&self) -> Vec<usize> {
        let size =
            |(k, axis): (usize, &Axis)| if axis.dimension == k { axis.levels.len() } else { 1 };
        self.axes.iter().enumerate().map(size).collect()
    }

    /// `linked` is a list of names, or a list of such lists.
    fn link(&mut self, linked: &Node<'i>) -> Checked<()> {
        let groups = match linked.get_ref().as_array() {
            Some(items) if items.iter().all(|item| item.get_ref().is_array()) => &items[..],
            _ => std::slice::from_ref(linked),
        };
        let mut seen = HashSet::new();
        for group in groups {
            let mut members = Vec::new();
            for name in read::<Vec<Spanned<String>>>(group)? {
                let known: Vec<&str> = self.names().map(|(name, _)| name).collect();
                let Some(k) = known.iter().position(|known| known == name.get_ref()) else {
                    return Err(Problem::unknown(name.span(), "setting", name.get_ref(), &known));
                };
                if !seen.insert(k) {
                    return Err(Problem::at(name.span(), format!("`{name}` is linked twice")));
                }
                members.push(k);
            }
            members.sort_unstable();
            for &k in &members {
                let (first, axis) = (&self.axes[members[0]], &self.axes[k]);
                let (expected, found) = (first.levels.len(), axis.levels.len());
                if expected != found {
                    let (a, b) = (&first.name, &axis.name);
                    let message = format!("`{a}` has {expected} levels and `{b}` has {found}");
                    let help = "linked settings move together, so they need as many levels";
                    return Err(Problem::at(group.span(), message).help(help));
                }
                self.axes[k].dimension = members[0];
            }
        }
        Ok(())
    }

    fn refuse_repeats(&self) -> Checked<()> {
        for (k, first) in self.axes.iter().enumerate().filter(|(k, axis)| axis.dimension == *k) {
            let mut seen = HashSet::new();
            for (level, node) in first.levels.iter().enumerate().filter(|_| first.levels.len() > 1)
            {
                let together = self.axes.iter().filter(|axis| axis.dimension == k);
                if !seen.insert(together.map(|axis| &axis.values[level]).collect::<Vec<_>>()) {
                    let message = format!("`{}` has this level twice", first.name);
                    let help = "remove one: a repeated level would get the same data and results. \
                                A list is an axis of the grid, and [[a, b]] is one list as a value";
                    return Err(Problem::at(node.span(), message).help(help));
                }
            }
        }
        Ok(())
    }
}

fn collect_axes<'i>(table: &DeTable<'i>, prefix: &str, axes: &mut Vec<Axis<'i>>) -> Checked<()> {
    for (key, node) in table {
        let name = format!("{prefix}{key}");
        let levels = match node.get_ref() {
            DeValue::Table(inner) => {
                collect_axes(inner, &format!("{name}."), axes)?;
                continue;
            }
            _ => one_or_many(node).to_vec(),
        };
        if levels.is_empty() {
            let problem = Problem::at(node.span(), format!("`{name}` is an empty list"));
            return Err(problem.help("give it a level, or remove it to get the default"));
        }
        let values = levels.iter().map(plain_data).collect::<Checked<_>>()?;
        axes.push(Axis { name, levels, values, dimension: axes.len() });
    }
    Ok(())
}

/// Seeds and keys are made from JSON, in which `nan` and `inf` would both be null.
fn plain_data(node: &Node) -> Checked<Value> {
    fn has_null(value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().any(has_null),
            Value::Object(table) => table.values().any(has_null),
            other => other.is_null(),
        }
    }
    let value = Some(read(node)?).filter(|value| !has_null(value));
    value.ok_or_else(|| Problem::at(node.span(), "a setting's numbers must be finite"))
}

impl<'i> Point<'_, 'i> {
    /// The level of a setting, as written.
    pub fn value(&self, name: &str) -> Option<&Value> {
        self.axis(name).map(|axis| &axis.values[self.levels[axis.dimension]])
    }

    /// The level of a setting, with its place in the file.
    pub fn node(&self, name: &str) -> Option<&Node<'i>> {
        self.axis(name).map(|axis| &axis.levels[self.levels[axis.dimension]])
    }

    /// Where a setting is written, or the block's heading if it is not.
    pub fn span_of(&self, name: &str) -> Span {
        let node = self.node(name).or_else(|| self.grid.table.get(name));
        node.map_or_else(|| self.span(), Spanned::span)
    }

    /// The block's heading.
    pub fn span(&self) -> Span {
        self.grid.span.clone()
    }

    /// The settings other than `kind_key`, ready for a struct.
    pub fn settings(&self, kind_key: &str) -> ValueDeserializer<'i> {
        let mut axes = self.grid.axes.iter();
        let mut table = self.chosen(&self.grid.table, &mut axes);
        table.remove(kind_key);
        Spanned::new(self.span(), DeValue::Table(table)).into()
    }

    /// Copies a table with each axis replaced by its level. Axes are in the order of this walk.
    fn chosen(&self, table: &DeTable<'i>, axes: &mut std::slice::Iter<Axis<'i>>) -> DeTable<'i> {
        let mut copy = DeTable::new();
        for (key, node) in table {
            let level = match node.get_ref() {
                DeValue::Table(inner) => {
                    Spanned::new(node.span(), DeValue::Table(self.chosen(inner, axes)))
                }
                _ => {
                    let axis = axes.next().expect("every setting is an axis");
                    axis.levels[self.levels[axis.dimension]].clone()
                }
            };
            copy.insert(key.clone(), level);
        }
        copy
    }

    fn axis(&self, name: &str) -> Option<&Axis<'i>> {
        self.grid.axes.iter().find(|axis| axis.name == name)
    }
}

/// One entry of `exclude` or `skip`: it matches where each named setting has one of its values.
pub struct Rule {
    span: Span,
    conditions: Vec<(String, Vec<Value>)>,
}

impl Rule {
    /// Reads a table, or a list of tables.
    pub fn list(node: Option<Node>) -> Checked<Vec<Self>> {
        let rule = |node: &Node| {
            let mut axes = Vec::new();
            match node.get_ref() {
                DeValue::Table(table) if !table.is_empty() => collect_axes(table, "", &mut axes)?,
                _ => {
                    return Err(Problem::at(
                        node.span(),
                        "expected a table such as { p = 30, n = 50 }",
                    ));
                }
            }
            Ok(Self {
                span: node.span(),
                conditions: axes.into_iter().map(|axis| (axis.name, axis.values)).collect(),
            })
        };
        node.iter().flat_map(one_or_many).map(rule).collect()
    }

    /// Whether any rule matches these settings. Those that do are marked in `used`.
    pub fn any(rules: &[Self], used: &mut [bool], setting: impl Fn(&str) -> Option<Value>) -> bool {
        let holds = |(name, values): &(String, Vec<Value>)| {
            setting(name).is_some_and(|found| values.iter().any(|value| same(value, &found)))
        };
        let mut any = false;
        for (rule, used) in rules.iter().zip(used) {
            let matches = rule.conditions.iter().all(holds);
            *used |= matches;
            any |= matches;
        }
        any
    }

    /// A rule that matched nothing is a mistake.
    pub fn require_used(rules: &[Self], used: &[bool], known: &[&str]) -> Checked<()> {
        let Some((rule, _)) = rules.iter().zip(used).find(|(_, used)| !**used) else {
            return Ok(());
        };
        Err(match rule.conditions.iter().find(|(name, _)| !known.contains(&name.as_str())) {
            Some((name, _)) => Problem::unknown(rule.span.clone(), "setting", name, known),
            None => Problem::at(rule.span.clone(), "this matches no combination of the grid"),
        })
    }
}

/// Equality under which 1 is 1.0.
fn same(a: &Value, b: &Value) -> bool {
    a == b || (a.is_number() && a.as_f64() == b.as_f64())
}

/// A list's items, or any other value alone.
pub fn one_or_many<'a, 'i>(node: &'a Node<'i>) -> &'a [Node<'i>] {
    node.get_ref().as_array().map_or(std::slice::from_ref(node), |items| &items[..])
}

pub fn read<'i, T: Deserialize<'i>>(node: &Node<'i>) -> Checked<T> {
    Ok(T::deserialize(ValueDeserializer::from(node.clone()))?)
}
