/* ---- search ---- */
