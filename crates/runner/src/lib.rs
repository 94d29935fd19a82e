//! Seeded, resumable simulation studies for gaussnet.
