raise RuntimeError("This Airflow DAG file is never loaded.")
