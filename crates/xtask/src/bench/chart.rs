//! The table as a picture. Times span four orders of magnitude, so each peer's is a whole bar, and ours a share of it.

use std::fmt::Write;

use super::table::Row;

const WIDTH: f64 = 760.0;
const ROW_HEIGHT: f64 = 24.0;
/// Between the rows of two kinds of work.
const GAP: f64 = 10.0;
const BAR_HEIGHT: f64 = 16.0;
const BAR_WIDTH: f64 = 360.0;
/// Where the columns start.
const WORK_X: f64 = 16.0;
const PEER_X: f64 = 180.0;
const BAR_X: f64 = 272.0;

const OUR_COLOUR: &str = "#1f6feb";
const PEER_COLOUR: &str = "#d0d7de";

pub(super) fn draw(rows: &[Row]) -> String {
    let mut body = text(WORK_X, 30.0, r#"font-size="17" font-weight="bold""#, "Time for one shader; shorter is better");
    for (x, colour, name) in [(BAR_X, OUR_COLOUR, "dxshade"), (BAR_X + 100.0, PEER_COLOUR, "the peer")] {
        body += &(bar(x, 58.0, BAR_HEIGHT, colour) + &text(x + BAR_HEIGHT + 6.0, 58.0, "", name));
    }
    let mut y = 64.0;
    for group in rows.chunk_by(|a, b| a.workload == b.workload) {
        y += GAP;
        body += &text(WORK_X, y + ROW_HEIGHT, "", &group[0].workload);
        for row in group {
            y += ROW_HEIGHT;
            let speed = row.times_as_fast();
            // The slower side fills the width.
            let unit = BAR_WIDTH * speed.min(1.0);
            let mut bars = [bar(BAR_X, y, unit, PEER_COLOUR), bar(BAR_X, y, unit / speed, OUR_COLOUR)];
            bars.rotate_left(usize::from(speed < 1.0));
            body += &(text(PEER_X, y, "", row.rival.as_deref().unwrap_or_default()) + &bars.concat());
            let figure = format!("{speed:.*}× as fast", usize::from(speed < 10.0));
            body += &text(WIDTH - WORK_X, y, r#"text-anchor="end" font-weight="bold""#, &figure);
        }
    }
    let height = y + ROW_HEIGHT;
    let mut svg = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" "#);
    writeln!(svg, r#"font-family="sans-serif" font-size="14">"#).ok();
    writeln!(svg, r#"<rect width="{WIDTH}" height="{height}" fill="white"/>"#).ok();
    svg + &body + "</svg>\n"
}

/// `y` is the baseline, here and for a bar.
fn text(x: f64, y: f64, attributes: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x=\"{x}\" y=\"{y}\" {attributes}>{words}</text>\n")
}

fn bar(x: f64, y: f64, width: f64, colour: &str) -> String {
    let top = y + 3.0 - BAR_HEIGHT;
    format!("<rect x=\"{x}\" y=\"{top}\" width=\"{width:.1}\" height=\"{BAR_HEIGHT}\" fill=\"{colour}\"/>\n")
}
