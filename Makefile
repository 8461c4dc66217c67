# Each target sets up .venv with what it needs, and then delegates.

PYTHON ?= python3
VENV_PYTHON := .venv/bin/python
INSTALL := $(VENV_PYTHON) -m pip install --disable-pip-version-check -c requirements.txt -e
# Python 3.11 reads .pth files in the locale's encoding, so ours must not spell out the checkout's path.
RELINK := for link in .venv/lib/*/site-packages/*bayesnb.pth; do echo ../../../.. >"$$link"; done

# pip and Jupyter must read UTF-8 paths and files whatever the locale.
export PYTHONUTF8 := 1

.PHONY: serve test lab bench

serve: .venv/.installed
	$(VENV_PYTHON) -m bayesnb serve

# Two workers share the cores better than each one's linear algebra threads would.
test: .venv/.installed-test
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(VENV_PYTHON) -m pytest -n 2 --dist loadfile --nbval tests book

# The tests bring nbgrader into .venv, where it would add its menus to JupyterLab.
lab: .venv/.installed-lab
	@$(VENV_PYTHON) -m jupyterlab.labextensions disable --level=sys_prefix @jupyter/nbgrader 2>/dev/null
	$(VENV_PYTHON) -m jupyterlab book

bench: .venv/.installed-bench
	$(VENV_PYTHON) -m benchmarks

.venv/.created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
	  echo "bayesnb needs Python 3.11 or newer, and $(PYTHON) is not that."; \
	  echo "Name another, as in: make $(MAKECMDGOALS) PYTHON=python3.12"; exit 1; }
	$(PYTHON) -m venv .venv
	@touch $@

.venv/.installed: .venv/.created pyproject.toml requirements.txt
	$(INSTALL) .
	@$(RELINK)
	@touch $@

.venv/.installed-%: .venv/.created pyproject.toml requirements.txt
	$(INSTALL) ".[$*]"
	@$(RELINK)
	@touch $@ .venv/.installed
