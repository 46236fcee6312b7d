"""The table of methods. A method listed here gets the command line, the docs and the tests."""

from augment_core.methods import eda, entities, mosaic, xeda
from augment_core.methods.spec import Method

METHODS = {
    method.name: method
    for method in (
        Method("none", mosaic.none),
        Method("double", mosaic.double, kind="repeat"),
        Method("crop", mosaic.crop, "alters", ("words",)),
        Method("concat", mosaic.concat, "borrows", kind="join"),
        Method("mosaic", mosaic.mosaic, "borrows", ("words",), kind="join"),
        Method("masking", xeda.masking, "alters", ("sentences", "words")),
        Method("xrd", xeda.xrd, "alters", ("sentences",)),
        Method("xri", xeda.xri, "borrows", ("sentences",)),
        Method("simple-xri", xeda.simple_xri, "borrows"),
        Method("xrs", xeda.xrs, "alters", ("sentences",)),
        Method("sr", eda.sr, "alters", ("words", "synonyms")),
        Method("ri", eda.ri, "alters", ("words", "synonyms")),
        Method("rs", eda.rs, "alters", ("words",)),
        Method("rd", eda.rd, "alters", ("words",)),
        Method("eda", eda.eda, "alters", ("words", "synonyms")),
        Method("mention-replace", entities.mention_replace, "edits entities", ("mentions",)),
        Method("token-replace", entities.token_replace, "edits entities", ("tokens", "words")),
        Method("segment-shuffle", entities.segment_shuffle, "edits entities", ("words",)),
    )
}
