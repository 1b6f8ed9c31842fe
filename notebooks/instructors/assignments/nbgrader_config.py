"""This directory is an nbgrader course. Run nbgrader here."""

c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "hctrace"
c.ClearSolutions.code_stub = {"python": "# Put your answer above, and run this cell."}
