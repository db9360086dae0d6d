// drr's side: runner RULES INPUT OUTPUT THREADS
// Follows a definition of `fn rules`. Prints the seconds spent in each phase.
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use std::io::Write;

    let args: Vec<String> = std::env::args().collect();
    let mut last = std::time::Instant::now();
    let mut lap = |phase: &str| {
        println!("{phase} {:.9}", last.elapsed().as_secs_f64());
        last = std::time::Instant::now();
    };

    let cx = drr::Context::new()
        .with(drr_dialects::func::Dialect)
        .with(drr_dialects::arith::Dialect)
        .with(user::bench::Dialect);
    let driver = drr::Greedy::new(rules(&cx, &args[1])).fold(false).threads(args[4].parse()?);
    lap("load");

    let mut module = drr::Module::parse(&cx, &std::fs::read_to_string(&args[2])?)?;
    lap("parse");

    driver.run(&mut module)?;
    lap("rewrite");

    let mut out = std::io::BufWriter::new(std::fs::File::create(&args[3])?);
    write!(out, "{}", module.generic())?;
    out.flush()?;
    lap("print");
    std::process::exit(0)
}
