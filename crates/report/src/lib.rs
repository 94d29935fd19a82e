//! Tables, figures and HTML reports for gaussnet.
