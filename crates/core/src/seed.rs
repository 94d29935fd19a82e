//! Seeds, derived by hashing names and never by position or thread.

use std::fmt;

use rand::SeedableRng;

/// The random number generator behind every draw.
pub type Rng = rand_chacha::ChaCha8Rng;

/// A node in a tree of independent random streams.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Seed([u8; 32]);

impl Seed {
    /// The root of the tree for a seed that a user chose.
    pub fn new(root: u64) -> Self {
        Self(*blake3::hash(&root.to_le_bytes()).as_bytes())
    }

    /// The child with this name.
    #[must_use]
    pub fn child(self, name: impl AsRef<[u8]>) -> Self {
        Self(*blake3::keyed_hash(&self.0, name.as_ref()).as_bytes())
    }

    /// The child with this number, for replicates, chains and particles.
    #[must_use]
    pub fn nth(self, index: usize) -> Self {
        self.child((index as u64).to_le_bytes())
    }

    /// A generator at the start of this seed's stream.
    pub fn rng(self) -> Rng {
        Rng::from_seed(self.0)
    }

    /// 64 bits of the seed, for generators outside this program.
    pub fn to_u64(self) -> u64 {
        u64::from_be_bytes(std::array::from_fn(|i| self.0[i]))
    }
}

/// Sixteen hexadecimal digits that identify the seed. They are text because R has no 64-bit integer.
impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.to_u64())
    }
}
