"""The table of methods. A method listed here gets the command line, the docs and the tests."""

from augment_core.methods import eda, entities, mosaic, typo, xeda

METHODS = {
    method.name: method
    for family in (mosaic, xeda, eda, typo, entities)
    for method in family.METHODS
}
