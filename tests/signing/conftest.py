from fast_model import commands_use_fast, drafter
