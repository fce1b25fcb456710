"""Turns the text of a CONTEXT.yaml into its report."""

from collections.abc import Sequence

from checks.core.errors import Refusal, Unreadable
from checks.core.report import Finding
from checks.core.text import counted, excerpt
from checks.score import rules
from checks.score.points import Part
from checks.score.report import NextStep, ScoreReport, Violation
from checks.score.schema import foreign_keys, violations
from checks.score.sections import score_sections
from checks.score.warnings import find_warnings
from checks.sources.yaml import Node, PastLimit, parse_yaml


def judge(file: str, text: str, threshold: int) -> ScoreReport:
    """Validates and scores a text. Raises `Refusal` past the limits of the YAML reader."""
    try:
        root = parse_yaml(text)
    except PastLimit as error:
        raise Refusal(f"{file} cannot be scored: {error}.") from error
    except Unreadable as error:
        message = f"{error.cause[:1].upper()}{error.cause[1:]}."
        violation = Violation(path="", line=error.line or 1, message=message)
        return _invalid(file, [violation], threshold)
    if keys := foreign_keys(root):
        return _foreign(file, root, keys, threshold)
    if errors := violations(root):
        return _invalid(file, errors, threshold)
    return _scored(file, Part("", root), threshold)


def lacks_only_version(text: str) -> bool:
    """Whether a file without the `ktext` key is nevertheless in ktext's format."""
    try:
        root = parse_yaml(text, allow_duplicates=True)
    except Unreadable:
        return False
    return root.get("identity") is not None and not foreign_keys(root)


def _invalid(file: str, errors: Sequence[Violation], threshold: int) -> ScoreReport:
    return ScoreReport(
        headline=f"{file} is invalid, with {counted(len(errors), 'error')}, so it has no score.",
        file=file,
        valid=False,
        threshold=threshold,
        errors=errors,
        findings=[
            Finding.of(rules.INVALID, file, error.line, error.message, target=error.path or None)
            for error in errors
        ],
    )


def _foreign(file: str, root: Node, keys: Sequence[str], threshold: int) -> ScoreReport:
    message = (
        "The file looks like another tool's format: it has no 'ktext' key, and has "
        f"{excerpt(', '.join(map(repr, keys)))}. Only ktext's format can be scored."
    )
    errors = [Violation(path="", line=root.line, message=message), *violations(root)]
    return _invalid(file, errors, threshold).updated(
        headline=f"{file} is in another tool's format, so it has no score.",
        findings=[Finding.of(rules.FOREIGN, file, root.line, message)],
    )


def _scored(file: str, document: Part, threshold: int) -> ScoreReport:
    sections, warnings = score_sections(document), find_warnings(document)
    score = sum(section.score for section in sections)
    passes = threshold == 0 or score >= threshold
    steps = [section.as_next_step() for section in sections if section.score < section.maximum]
    steps.sort(key=lambda step: -step.points_available)
    fixes = [fix for section in sections for fix in section.fixes]
    findings = [] if passes else [_low_score(file, score, threshold, steps[0])]
    findings += [remark.as_finding(file) for remark in (*warnings, *fixes)]
    verdict = "which meets" if passes else "below"
    noted = f", with {counted(len(warnings), 'warning')}" if warnings else ""
    return ScoreReport(
        headline=f"{file} scores {score} of 100, {verdict} the threshold of {threshold}{noted}.",
        file=file,
        valid=True,
        score=score,
        threshold=threshold,
        passes=passes,
        sections=[section.as_section() for section in sections],
        next_steps=steps,
        fixes=[str(fix) for fix in fixes],
        warnings=[str(warning) for warning in warnings],
        findings=findings,
    )


def _low_score(file: str, score: int, threshold: int, best: NextStep) -> Finding:
    message = f"The score is {score} of 100, below the threshold of {threshold}."
    fix = f"Start with {best.section} (+{best.points_available}). {best.advice}"
    return Finding.of(rules.LOW_SCORE, file, None, message, target="score", fix=fix)
