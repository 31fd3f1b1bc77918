"""The kinds of data. Each owns its blocks, formats, preview, dataset class and questions."""
