//! A bar chart of rewriting speed, as SVG.

const COLOURS: [&str; 3] = ["#1b6ca8", "#e08a1e", "#4c9a5b"];
const LEFT: f64 = 120.0;
const WIDTH: f64 = 500.0;

/// Each group is a case, with each engine's speed as a multiple of MLIR's.
pub fn svg(groups: &[(&str, Vec<(&str, f64)>)]) -> String {
    let scale =
        WIDTH / groups.iter().flat_map(|(_, bars)| bars).map(|bar| bar.1).fold(1.0, f64::max);
    let text = |x: f64, y: f64, label: &str| format!("<text x='{x:.0}' y='{y}'>{label}</text>\n");
    let (mut body, mut y) =
        (text(10.0, 20.0, "Rewriting speed as a multiple of MLIR's best (the dashed line)"), 36.0);
    for (case, bars) in groups {
        body += &text(10.0, y + 28.0, case);
        for ((engine, ratio), colour) in bars.iter().zip(COLOURS) {
            body += &format!(
                "<rect x='{LEFT}' y='{y}' width='{:.1}' height='14' fill='{colour}'/>\n",
                ratio * scale
            );
            body += &text(LEFT + ratio * scale + 6.0, y + 12.0, &format!("{ratio:.1}x {engine}"));
            y += 16.0;
        }
        y += 12.0;
    }
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='740' height='{y}' font-family='sans-serif' font-size='13'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{body}\
         <path d='M{:.1} 30V{}' stroke='black' stroke-dasharray='3'/>\n</svg>\n",
        LEFT + scale,
        y - 8.0
    )
}
