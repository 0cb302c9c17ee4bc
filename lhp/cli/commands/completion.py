from __future__ import annotations

import click


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]), metavar="SHELL")
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that completes commands, options and names in SHELL.

    \b
    bash   add to ~/.bashrc:  eval "$(lhp completion bash)"
    zsh    add to ~/.zshrc:   eval "$(lhp completion zsh)"
    fish   run once:          lhp completion fish > ~/.config/fish/completions/lhp.fish
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    shells = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}
    click.echo(shells[shell](ctx.find_root().command, {}, "lhp", "_LHP_COMPLETE").source())
