project_defaults: {catalog: "${catalog}", schema: raw, tags: {team: data}}
