"""Every use of what Snakemake does not promise to keep. tests/workflow/test_engine.py pins each."""
