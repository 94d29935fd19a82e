//! Users' data files, read as people save them.
