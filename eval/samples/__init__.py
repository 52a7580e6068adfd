"""Makes the sample reports in `tieout/samples`: invented companies whose accounts foot and tie.

`figures/` holds each company's inputs, one column a period, and `books` derives every total from them. Each file
in `reports/` is the wording of one PDF; it fills in a form from `forms/`, and `layout` typesets the result.
The Chinese PDFs embed a subset of the font WenQuanYi Micro Hei, under the Apache License 2.0.
"""
