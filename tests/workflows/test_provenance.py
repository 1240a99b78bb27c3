from doae.workflows.provenance import Provenance


def test_the_checksum_follows_the_data_and_not_its_names_or_order(train):
    def checksum(first):
        return Provenance({}, [first, train[1]]).checksum

    first = train[0]
    assert checksum(first) == Provenance({}, [train[1], first.replace(name="other")]).checksum
    changes = [{}, {"values": first.values + 1e-9}, {"labels": "walking"}, {"subject": "x"}]
    assert len({checksum(first.replace(**change)) for change in changes}) == 4
