from .errors import SoftcmpError as SoftcmpError
from .errors import SoftcmpWarning as SoftcmpWarning
from .files.reading import read_classification as read_classification

__version__: str
