/* ---- hierarchy ---- */
