"""Where participants come from: who a visitor is, and where they go at the end."""

from annotation.models import Link
from annotation.platforms import plain, prolific
from annotation.platforms.protocol import Platform

PLATFORMS: dict[str, Platform] = {Link.Platform.PLAIN: plain, Link.Platform.PROLIFIC: prolific}
