"""The level around which answers move: its terms, their choice and their fit."""
