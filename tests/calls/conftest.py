from support.fixtures import *
