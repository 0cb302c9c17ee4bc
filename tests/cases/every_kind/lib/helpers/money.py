def rounded(df):
    return df
