import re
from collections import Counter

import pytest

from pipeline_core.paths import ASSETS
from pipeline_core.player.scripts import bundle

DECLARATION = re.compile(r"^(?:async |export default )?(?:function|class|const|let) (\w+)", re.M)


@pytest.mark.parametrize("entry", sorted(path.name for path in (ASSETS / "scripts").iterdir()))
def test_the_modules_of_a_bundle_share_no_top_level_name(entry):
    names = Counter(DECLARATION.findall(bundle(entry)))
    assert [name for name, count in names.items() if count > 1] == []
