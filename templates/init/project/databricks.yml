bundle:
  name: starter

include:
  - resources/*.yml
  - resources/lhp/*.yml

# A deploy leaves out what git ignores, unless it is listed here.
sync:
  include:
    - generated/**

# Each target has a file of the same name in substitutions/.
# The workspace comes from your Databricks CLI profile, or from `workspace.host`.
targets:
  dev:
    mode: development
    default: true
  prod:
    mode: production
    workspace:
      root_path: /Workspace/Users/${workspace.current_user.userName}/.bundle/${bundle.name}/${bundle.target}
