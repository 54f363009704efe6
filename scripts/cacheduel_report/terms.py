"""The one definition of each term. docs/glossary.md is made from those in CHAPTERS."""

from typing import NamedTuple


class Term(NamedTuple):
    name: str
    meaning: str
    in_prose: str = ""
    """A regular expression. A term without one is linked only where a template names it."""


RACES = (
    Term(
        "pattern",
        "A job that games do in every frame, and whose data can be laid out in several ways.",
    ),
    Term(
        "variant", "One way of doing a pattern's job. In a duel of your own, it is called a case."
    ),
    Term("scenario", "One kind of input for a pattern."),
    Term("frame", "One step of the game: all of a pattern's work, done once."),
    Term("duel", "One race between variants, on one input of one size.", "duels?"),
    Term("entry", "One variant in one duel, or one command in a race of whole programs."),
    Term("reference", "The variant whose answers all the others must match."),
    Term("tuned", "Written to be as fast as we can make it.", "tuned"),
)

ROWS = (
    Term("plain way", "What a programmer would write first.", "plain way"),
    Term(
        "textbook",
        "The well-known improvement on the plain way: the textbook cure.",
        "(textbook )?cure(?!:)",
    ),
    Term("library", "The fastest published library that raced. Such libraries are called peers."),
    Term(
        "our best",
        "The fastest of cacheduel's own variants, or an untuned one that is as fast.",
    ),
    Term("yours", "A variant of yours that races in a built-in pattern."),
    Term(
        "baseline",
        "The variant that speed-ups are measured against: the first, unless you name another.",
        "baseline",
    ),
    Term("rival", "Any other variant in the duel.", "rivals?"),
)

VERDICTS = (
    Term(
        "speed-up",
        "The baseline's time divided by a variant's time, so 2× is twice as fast. "
        "In brackets is the 95% confidence interval.",
        "95% intervals",
    ),
    Term("too noisy", "The times varied too much to show a win or a tie.", "too noisy"),
    Term("spoiled", "Other work shared the cores, so the times are not used.", "spoiled"),
    Term("sweep", "Duels that differ in only one parameter."),
    Term("crossover", "The range of a parameter in which the winner changes."),
    Term(
        "threshold",
        "The range of a parameter in which the textbook cure stops beating the plain way.",
        "stops paying",
    ),
    Term("drift", "A change in the machine's own speed, as when a neighbouring guest gets busy."),
)

CACHES = (
    Term("simulated", "Counted in a model of the processor, and not measured.", "simulated"),
    Term("partial", "The simulation could not see some of the variant's accesses.", "partial"),
    Term(
        "miss",
        "An access to data that a cache does not hold. It counts even if a prefetch hides it.",
        "misses",
    ),
    Term(
        "streamed",
        "A miss in a regular run of addresses, which the processor fetches ahead of time.",
        "streamed",
    ),
    Term(
        "scattered",
        "A miss at an address that the processor cannot predict, so that it has to wait.",
        "scattered(?= misses|,| and chained|$)",
    ),
    Term(
        "chained",
        "A scattered miss whose address comes from the miss before it, as in a linked list. "
        "Such misses cannot overlap.",
        "chained",
    ),
    Term("compulsory", "A miss on new or flushed memory, which no cache could avoid."),
    Term("capacity", "A miss because the data is larger than the cache."),
    Term("conflict", "A miss that a fully associative cache of the same size would not have had."),
    Term("line use", "The share of the bytes fetched into L1 that is used before they leave."),
    Term("working set", "The size of the cache lines that a frame touches.", "working set"),
    Term(
        "cache needed",
        "The smallest fully associative cache that keeps 95% of a frame's cache lines until the "
        "next frame.",
    ),
    Term(
        "PMU",
        "The processor's hardware counters. Most virtual machines have none.",
        "PMU",
    ),
)

CHAPTERS = {
    "What is raced": RACES,
    "The rows of a summary": ROWS,
    "Verdicts": VERDICTS,
    "Caches": CACHES,
}

# Columns of the page, and standard terms that its reader may not know.
ON_THE_PAGE = (
    Term(
        "repeated input",
        "Every frame had the same input, and another case is faster on fresh input.",
        "repeated input",
    ),
    Term("ns", "Nanoseconds: the mean time of a frame, divided by the items in it.", "ns(?= per)"),
    Term("p50", "The median frame: half of the frames take longer."),
    Term("p99", "One frame in a hundred takes longer than this. It needs 100 frames.", "p99"),
    Term("worst", "The longest of the frames that were timed one by one."),
    Term("bytes", "The most memory that the variant held between frames, for each item."),
    Term("budget", "The most items that fit in the given time for a frame."),
    Term("phase", "A named part of a frame. A case's phases add up to the time of its frame."),
    Term("own count", "A count that the variant keeps of its own work, for each frame."),
    Term(
        "cache",
        "L1, L2 and L3 are the processor's caches, from the smallest and fastest to the largest. "
        "What none of them holds comes from main memory, which is many times slower.",
        "L[1-4]",
    ),
    Term(
        "cache line",
        "The unit in which memory is fetched, usually 64 bytes, however few of them are needed.",
        "cache lines?",
    ),
    Term(
        "TLB",
        "The processor's cache of page addresses. A miss in it costs a walk of the page tables.",
        "TLB",
    ),
    Term("prefetch", "To ask for memory before it is needed.", "prefetch(es|ed)?"),
    Term(
        "bandwidth",
        "The bytes that a cache or memory can stream in a second. "
        "A variant near 100% of it gets faster only by moving fewer bytes.",
        "bandwidth",
    ),
    Term("latency", "The time from asking for one value to having it.", "latency"),
    Term("instructions", "The machine instructions that the processor executes.", "instructions"),
    Term(
        "mispredictions",
        "Branches whose direction the processor guessed wrongly. Each throws away started work.",
        "(branch )?mispredict(ions?|s|ed)?|branch_misses",
    ),
    Term("SIMD", "Instructions that work on several values at once.", "SIMD"),
    Term(
        "ECS",
        "Entity component system: objects are ids, and their data is kept by kind, in arrays. "
        "An archetype ECS keeps objects with the same kinds of data in one table.",
        "(archetype )?ECS",
    ),
    Term("cycles", "Ticks of the processor's clock, as it counted them.", "cycles"),
    Term("l1d_misses", "Misses in the L1 data cache, as the processor counted them.", "l1d_misses"),
    Term("llc_misses", "Misses in the last cache, as the processor counted them.", "llc_misses"),
    Term("dtlb_misses", "Misses in the TLB, as the processor counted them.", "dtlb_misses"),
    Term("page_faults", "Times that the kernel had to supply a page of memory.", "page_faults"),
)

TERMS = (*RACES, *ROWS, *VERDICTS, *CACHES, *ON_THE_PAGE)

# For files that do not explain the parameters which every pattern has.
COMMON_PARAMETERS = {
    "n": "the number of items",
    "heap": "how scattered small allocations are: fresh, aged or shuffled",
    "cache": "whether the caches are warm or cold when a frame starts",
}
