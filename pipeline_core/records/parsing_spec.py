"""A program that parses an inspected file."""

from pipeline_core.records.inspection import Feature, Inspection


def spec_of(feature: Feature, examined: int) -> str:
    """A fixed length where every record allows it, and otherwise a variable one."""
    dtype, (fewest, most) = f"tf.{feature.dtype}", feature.lengths or (0, 0)
    shape, always = "[]" if most == 1 else f"[{most}]", feature.records == examined
    if fewest != most or not most or not (always or feature.sequence):
        return f"tf.io.VarLenFeature({dtype})"
    if feature.sequence:
        lenient = "" if always else ", allow_missing=True"
        return f"tf.io.FixedLenSequenceFeature({shape}, {dtype}{lenient})"
    return f"tf.io.FixedLenFeature({shape}, {dtype})"


def parsing_program(inspection: Inspection, name: str) -> str:
    def table(variable: str, sequence: bool) -> list[str]:
        rows = [
            f"    {'# ' * (len(f.dtypes) > 1)}{f.name!r}: {spec_of(f, inspection.examined)},"
            + (f"  # {' / '.join(f.dtypes)}" if len(f.dtypes) > 1 else "")
            for f in inspection.features
            if f.sequence == sequence
        ]
        return [f"{variable} = {{", *rows, "}"]

    compression = f", compression_type={inspection.compression!r}" * bool(inspection.compression)
    lines = [
        "import tensorflow as tf",
        "",
        f"dataset = tf.data.TFRecordDataset({name!r}{compression})",
    ]
    if inspection.damage:
        sooner = " TensorFlow may fail sooner." * inspection.may_fail_early
        note = f"The rest is unreadable.{sooner}"
        lines.append(f"dataset = dataset.take({inspection.records})  # {note}")
    # TensorFlow refuses an empty spec.
    if any(len(feature.dtypes) <= 1 for feature in inspection.features):
        if inspection.kind == "Example":
            lines += table("features", False)
            parse = "lambda record: tf.io.parse_single_example(record, features)"
        else:
            lines += [*table("context", False), *table("sequence", True)]
            parse = "\n    lambda record: tf.io.parse_single_sequence_example"
            parse += "(record, context, sequence)"
        lines.append(f"dataset = dataset.map({parse})")
        if inspection.opaque:
            lines.append("dataset = dataset.ignore_errors()  # Some records are not Examples.")
    return "\n".join(lines) + "\n"
