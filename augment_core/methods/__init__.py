"""The table of methods. A method listed here gets the command line, the docs and the tests."""

from augment_core.methods import balance, eda, entities, mosaic, typo, written, xeda

METHODS = {
    method.name: method
    for family in (mosaic, xeda, eda, typo, entities, balance, written)
    for method in family.METHODS
}
