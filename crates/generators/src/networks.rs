//! The networks of a design: graphs for each group, their truth and their population.

use gaussnet_core::linalg::{cholesky, inverse};
use gaussnet_core::{Error, Graph, Matrix, Result, Rng, Seed, Truth};
use rand::RngExt;
use rand::seq::{IteratorRandom, SliceRandom};

use crate::family::Neighbours;
use crate::{Dependence, Design, Family, Population, Weights, family, precision};

/// The work allowed for redrawing a shared graph, in pairs of nodes.
const REDRAW_BUDGET: usize = 50_000_000;
const RENUMBERINGS: usize = 32;

pub(crate) struct Networks {
    pub population: Population,
    pub truth: Truth,
}

impl Networks {
    pub fn draw(design: &Design, seed: Seed) -> Result<Self> {
        let mut graphs = own_graphs(design, seed)?;
        let mut covariances = own_covariances(design, &graphs, seed)?;
        let mut shared = None;
        let cross = match design.dependence {
            Dependence::Independent => None,
            Dependence::Paired => Some(carry_over(&covariances, design.correlation, 0)?),
            Dependence::Lagged => Some(carry_over(&covariances, design.correlation, 1)?),
            Dependence::Dependent => {
                if design.is_differential() && design.changed_edges.is_none() {
                    graphs[1] = Graph::empty(design.p);
                    covariances[1].fill(0.0);
                }
                let rng = &mut seed.child("shared").rng();
                let graph = [shared_graph(design, &graphs[0], rng)?];
                let omega = precision::weighted(&graph, Weights::LiGui, design.dominance, rng)?;
                let sigma = inverse(&omega[0])?;
                covariances.iter_mut().for_each(|own| *own += &sigma);
                graphs.iter_mut().for_each(|own| *own = own.union(&graph[0]));
                shared = graph.into_iter().next();
                Some(sigma)
            }
        };
        let population = Population::new(&covariances, cross.as_ref())?;
        let truth = Truth { graphs, shared, ..Population::truth(&covariances)? };
        Ok(Self { population, truth })
    }
}

fn own_graphs(design: &Design, seed: Seed) -> Result<Vec<Graph>> {
    let rng = &mut seed.child("graph").rng();
    if design.family == Family::JointMultiplicative && design.is_differential() {
        return Ok(family::joint_multiplicative(design, rng));
    }
    let mut graphs = vec![design.family.draw(design, rng); design.groups];
    if design.is_differential() {
        for graph in &mut graphs[1..] {
            remove_edges(graph, design, rng)?;
        }
    }
    Ok(graphs)
}

/// Removes consecutive edges from a chain, and edges at random from other graphs.
fn remove_edges(graph: &mut Graph, design: &Design, rng: &mut Rng) -> Result<()> {
    let edges = graph.edge_count();
    let count = design.changed_edges.unwrap_or((design.p / 2 - 1).min(edges).max(1));
    if count > edges {
        return Err(Error::failed(format!(
            "cannot remove {count} edges from a graph with {edges}"
        )));
    }
    let removed: Vec<(usize, usize)> = match design.family {
        Family::Chain => {
            graph.edges().skip(rng.random_range(0..=edges - count)).take(count).collect()
        }
        _ => graph.edges().sample(rng, count),
    };
    removed.into_iter().for_each(|(i, j)| graph.set(i, j, false));
    Ok(())
}

fn own_covariances(design: &Design, graphs: &[Graph], seed: Seed) -> Result<Vec<Matrix>> {
    let rng = &mut seed.child("weights").rng();
    let precisions = match (design.weights, design.family) {
        (None, Family::Chain) => precision::chain(graphs, design.decay, rng),
        (Some(Weights::LiGui), _) | (None, Family::NearestNeighbours) => {
            precision::weighted(graphs, Weights::LiGui, design.dominance, rng)?
        }
        _ => precision::weighted(graphs, Weights::Eigenvalue, design.dominance, rng)?,
    };
    precisions.iter().map(inverse).collect()
}

/// A nearest-neighbour graph, redrawn until it has the edge counts that the design asks for.
fn shared_graph(design: &Design, own: &Graph, rng: &mut Rng) -> Result<Graph> {
    let own_edges = own.edge_count();
    let wanted = |shared: &Neighbours| {
        let added = || shared.edges().filter(|&(i, j)| !own.has(i, j)).count();
        design.shared_edges.is_none_or(|count| shared.edges().count() == count)
            && design.union_edges.is_none_or(|count| own_edges + added() == count)
    };
    let layouts = (REDRAW_BUDGET / design.p.pow(2)).clamp(1, 50_000);
    for _ in 0..layouts {
        let mut shared = Neighbours::draw(design.p, design.neighbours, rng);
        // Renumbering the points gives a new graph for much less work than new points do.
        for _ in 0..RENUMBERINGS {
            if wanted(&shared) {
                return Ok(shared.graph());
            }
            shared.nodes.shuffle(rng);
        }
    }
    let key = if design.union_edges.is_some() { "union_edges" } else { "shared_edges" };
    let tries = layouts * RENUMBERINGS;
    Err(Error::setting(key, format!("was not met by any of {tries} shared graphs")))
}

/// The cross-covariance when the second visit's innovation i is correlated with the first visit's
/// innovation i + `lag`.
fn carry_over(covariances: &[Matrix], correlation: f64, lag: usize) -> Result<Matrix> {
    let (first, second) = (cholesky(&covariances[0])?, cholesky(&covariances[1])?);
    let p = covariances[0].nrows();
    let shifted = Matrix::from_fn(p, p, |i, j| correlation * first.L()[(i, (j + lag) % p)]);
    Ok(shifted * second.L().transpose())
}
