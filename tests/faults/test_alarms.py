import pytest
from pumps import pump_encoder
from synthetic import pump

import doae


@pytest.mark.parametrize("share", [5, "1%"])
def test_a_rate_that_is_no_share_is_refused(share):
    with pytest.raises(doae.DoaeError, match=f"rate is {share!r}. Give a share from 1e-06 to 0.5"):
        pump_encoder().alarms(pump(1), false_alarms=share)
