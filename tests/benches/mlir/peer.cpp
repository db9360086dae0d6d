// MLIR's side of the benchmarks of features: peer JOB INPUT PATTERNS
// Reads a number of repeats from each line of standard input. Does the job that often, and prints the nanoseconds that
// this took and how many ops it ended with.
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/PDL/IR/PDL.h"
#include "mlir/Dialect/PDLInterp/IR/PDLInterp.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Support/SourceMgr.h"
#include <chrono>
#include <iostream>

#include "dialect.h.inc"
#define GET_OP_CLASSES
#include "ops.h.inc"
#include "dialect.cpp.inc"
#define GET_OP_CLASSES
#include "ops.cpp.inc"

void demo::DemoDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "ops.cpp.inc"
      >();
}

using namespace mlir;

// The rules of workloads.rs. DRR cannot say them all, and by hand they are at least as fast.
static LogicalResult plain(arith::SubIOp sub, PatternRewriter &rewriter) {
  auto add = sub.getLhs().getDefiningOp<arith::AddIOp>();
  if (!add || (add.getRhs() != sub.getRhs() && add.getLhs() != sub.getRhs()))
    return failure();
  rewriter.replaceOp(sub, add.getRhs() == sub.getRhs() ? add.getLhs() : add.getRhs());
  return success();
}

static LogicalResult guard(arith::MulIOp mul, PatternRewriter &rewriter) {
  APInt factor;
  if (!matchPattern(mul.getRhs(), m_ConstantInt(&factor)) || !factor.isPowerOf2())
    return failure();
  Location loc = rewriter.getFusedLoc({mul.getLoc(), mul.getRhs().getLoc()});
  Value count = arith::ConstantOp::create(rewriter, loc, rewriter.getIntegerAttr(mul.getType(), factor.logBase2()));
  rewriter.replaceOp(mul, arith::ShLIOp::create(rewriter, loc, mul.getLhs(), count));
  return success();
}

static LogicalResult lookingGuard(arith::AndIOp op, PatternRewriter &rewriter) {
  auto inner = op.getRhs().getDefiningOp<arith::OrIOp>();
  if (!inner || !inner->hasOneUse() || !op.getType().isInteger())
    return failure();
  Location loc = rewriter.getFusedLoc({op.getLoc(), inner.getLoc()});
  rewriter.replaceOp(op, arith::XOrIOp::create(rewriter, loc, op.getLhs(), inner));
  return success();
}

static LogicalResult variadic(demo::ConcatOp outer, PatternRewriter &rewriter) {
  auto inner = outer.getInputs().empty() ? nullptr : outer.getInputs()[0].getDefiningOp<demo::ConcatOp>();
  if (!inner || inner.getAxis() != outer.getAxis())
    return failure();
  SmallVector<Value> inputs(inner.getInputs());
  llvm::append_range(inputs, outer.getInputs().drop_front());
  Location loc = rewriter.getFusedLoc({outer.getLoc(), inner.getLoc()});
  rewriter.replaceOp(outer, demo::ConcatOp::create(rewriter, loc, outer.getType(), inputs, outer.getAxisAttr()));
  return success();
}

// Placing the new op right after its operand needs no question of dominance.
static LogicalResult roots(demo::SinOp sin, PatternRewriter &rewriter) {
  for (Operation *user : sin.getX().getUsers()) {
    auto cos = dyn_cast<demo::CosOp>(user);
    if (!cos)
      continue;
    rewriter.setInsertionPointAfterValue(sin.getX());
    Location loc = rewriter.getFusedLoc({sin.getLoc(), cos.getLoc()});
    auto both = demo::SinCosOp::create(rewriter, loc, sin.getType(), cos.getType(), sin.getX());
    rewriter.replaceOp(sin, both.getSin());
    rewriter.replaceOp(cos, both.getCos());
    return success();
  }
  return failure();
}

static FrozenRewritePatternSet compiledRules(MLIRContext &context) {
  RewritePatternSet set(&context);
  set.add(plain).add(guard).add(lookingGuard).add(variadic).add(roots);
  return set;
}

static FrozenRewritePatternSet loadedRules(MLIRContext &context, StringRef path) {
  PDLPatternModule patterns(parseSourceFile<ModuleOp>(path, &context));
  patterns.registerConstraintFunction("is_power", [](PatternRewriter &, Attribute factor) {
    return success(cast<IntegerAttr>(factor).getValue().isPowerOf2());
  });
  patterns.registerRewriteFunction("log2", [](PatternRewriter &, Attribute attribute) -> Attribute {
    auto factor = cast<IntegerAttr>(attribute);
    return IntegerAttr::get(factor.getType(), factor.getValue().logBase2());
  });
  RewritePatternSet set(&context);
  set.add(std::move(patterns));
  return set;
}

// One top-down iteration is the fastest driver that finishes these programs.
static void rewrite(ModuleOp module, const FrozenRewritePatternSet &rules, bool fold) {
  GreedyRewriteConfig config;
  config.enableFolding(fold).enableConstantCSE(fold).setUseTopDownTraversal(true).setMaxIterations(1);
  config.setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled);
  for (auto function : module.getOps<func::FuncOp>())
    (void)applyPatternsGreedily(function, rules, config);
}

static size_t countOps(Operation *root) {
  size_t count = 0;
  root->walk([&](Operation *) { ++count; });
  return count;
}

// What `chain` of main.rs builds, with that many ops in all.
static ModuleOp chain(MLIRContext &context, size_t ops) {
  OpBuilder builder(&context);
  Location loc = builder.getUnknownLoc();
  auto module = ModuleOp::create(loc);
  builder.setInsertionPointToEnd(module.getBody());
  Value value = builder.create(OperationState(loc, "other.source", {}, builder.getI32Type()))->getResult(0);
  for (size_t built = 2; built < ops; ++built)
    value = arith::AddIOp::create(builder, loc, value, value);
  return module;
}

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  StringRef job = argv[1];
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  context.loadDialect<arith::ArithDialect, func::FuncDialect, cf::ControlFlowDialect, scf::SCFDialect,
                      demo::DemoDialect, pdl::PDLDialect, pdl_interp::PDLInterpDialect>();
  llvm::SourceMgr source;
  auto input = parseSourceFile<ModuleOp>(argv[2], source, &context);
  if (!input)
    return 1;
  size_t inputOps = countOps(*input);
  auto rules = job == "loaded" ? loadedRules(context, argv[3]) : compiledRules(context);
  bool rewrites = llvm::is_contained({"compiled", "folding", "loaded", "new-driver"}, job);
  auto flags = OpPrintingFlags().assumeVerified().printGenericOpForm(job != "print-custom");
  flags.enableDebugInfo(job == "print-locations");

  for (size_t repeats; std::cin >> repeats;) {
    std::chrono::nanoseconds total{};
    size_t ops = 0;
    for (size_t repeat = 0; repeat < repeats; ++repeat) {
      OwningOpRef<ModuleOp> module = rewrites ? input->clone() : nullptr;
      AsmParserState index;
      Block parsed;
      std::string text;
      llvm::raw_string_ostream out(text);
      auto start = std::chrono::steady_clock::now();
      if (rewrites)
        rewrite(*module, job == "new-driver" ? compiledRules(context) : rules, job == "folding");
      else if (job.starts_with("parse"))
        (void)parseAsmSourceFile(source, &parsed, &context, job == "parse-indexed" ? &index : nullptr);
      else if (job.starts_with("print"))
        input->print(out, flags);
      else if (job == "verify")
        (void)verify(*input);
      else if (job == "build")
        module = chain(context, inputOps);
      else
        return 2;
      total += std::chrono::steady_clock::now() - start;
      if (job.starts_with("parse") && parsed.empty())
        return 1;
      ops = module ? countOps(*module) : inputOps;
    }
    std::cout << total.count() << ' ' << ops << std::endl;
  }
}
