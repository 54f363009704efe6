"""The terms that the page uses, and what they mean."""

from typing import NamedTuple


class Term(NamedTuple):
    name: str
    meaning: str
    in_prose: str = ""
    """A regular expression. A term without one is linked only where a template names it."""


TERMS = (
    Term("pattern", "A job that games do every frame, and that can be laid out in several ways."),
    Term("variant", "One way of doing a pattern's job. All are checked to give the same answers."),
    Term("scenario", "One kind of input for a pattern."),
    Term("duel", "One race between a pattern's variants, on one input of one size.", "duels?"),
    Term("frame", "One step of the game: all of a pattern's work, done once. Times are means."),
    Term("plain way", "What a programmer would write first.", "plain way"),
    Term(
        "cure",
        "The layout that textbooks advise in place of the plain way.",
        "(textbook )?cure(?!:)",
    ),
    Term("library", "A published library, raced on the same input. Also called a peer."),
    Term("best", "The fastest of cacheduel's tuned variants, or a simpler one that is as fast."),
    Term("yours", "A variant from a file that was given with --add."),
    Term("baseline", "The variant that speed-ups are measured against.", "baseline"),
    Term(
        "speed-up",
        "The baseline's time divided by this variant's, so 2× is twice as fast. "
        "In brackets is the 95% confidence interval.",
    ),
    Term("interval", "The range that holds the true figure with 95% confidence.", "95% intervals"),
    Term("too noisy", "The times varied too much to show a win or a tie.", "too noisy"),
    Term("spoiled", "Other work shared the cores, so the times cannot be trusted.", "spoiled"),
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
    Term("miss", "An access to data that a cache does not hold, and must fetch.", "misses"),
    Term(
        "TLB",
        "The processor's cache of page addresses. A miss in it costs a walk of the page tables.",
        "TLB",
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
    Term("prefetch", "To ask for memory before it is needed.", "prefetch(es|ed)?"),
    Term("compulsory", "A miss on new input or new memory, which no cache could avoid."),
    Term("capacity", "A miss because the data is larger than the cache."),
    Term("conflict", "A miss because too many addresses compete for one part of the cache."),
    Term("line use", "Of the bytes that were fetched into L1, the share that was used."),
    Term("working set", "The memory that a frame keeps coming back to.", "working set"),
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
    Term(
        "simulated",
        "Counted by running the variant's code through a model of the processor, not measured.",
        "simulated",
    ),
    Term("partial", "The simulation could not see some of this variant's accesses.", "partial"),
    Term("PMU", "The part of a processor that counts events such as misses.", "PMU"),
    Term("cycles", "Ticks of the processor's clock, as it counted them.", "cycles"),
    Term("l1d_misses", "Misses in the L1 data cache, as the processor counted them.", "l1d_misses"),
    Term("llc_misses", "Misses in the last cache, as the processor counted them.", "llc_misses"),
    Term("dtlb_misses", "Misses in the TLB, as the processor counted them.", "dtlb_misses"),
    Term("page_faults", "Times that the kernel had to supply a page of memory.", "page_faults"),
)

TERM_OF_ROLE = {
    "plain": "plain way",
    "cure": "cure",
    "library": "library",
    "best": "best",
    "yours": "yours",
}

# For files that do not explain the parameters which every pattern has.
COMMON_PARAMETERS = {
    "n": "the number of items",
    "heap": "how scattered small allocations are: fresh, aged or shuffled",
    "cache": "whether the caches are warm or cold when a frame starts",
}
