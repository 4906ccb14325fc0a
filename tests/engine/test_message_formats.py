from google.protobuf.internal import api_implementation
from hypothesis import given
from hypothesis import strategies as st

from pipeline_core.engine.message_formats import as_bytes, as_text
from pipeline_core.engine.messages import message_class


def lists(kind, values):
    return st.lists(values, max_size=3).map(lambda value: {kind: {"value": value}})


FEATURE = st.one_of(
    st.just({}),
    lists("bytes_list", st.binary(max_size=4)),
    lists("float_list", st.floats(width=32)),
    lists("int64_list", st.integers(-(2**63), 2**63 - 1)),
)
KEYS = st.text('ab/中\n"\x01', max_size=3)


@given(st.dictionaries(KEYS, FEATURE), st.dictionaries(KEYS, st.lists(FEATURE, max_size=2)))
def test_text_and_bytes_are_those_of_compiled_protobuf(features, feature_lists):
    assert api_implementation.Type() == "upb"
    feature, feature_list = message_class("Feature"), message_class("FeatureList")
    context = message_class("Features")(feature={k: feature(**v) for k, v in features.items()})
    steps = {key: feature_list(feature=values) for key, values in feature_lists.items()}
    sequence = message_class("SequenceExample")(
        context=context, feature_lists={"feature_list": steps}
    )
    for message in context, sequence, message_class("Example")(features=context):
        assert as_text(message) == str(message)
        assert as_bytes(message) == message.SerializeToString(deterministic=True)
