# docker build -t tieout-sandbox sandbox_image
FROM python:3.11-slim
RUN pip install --no-cache-dir numpy==2.4.6 pandas==3.1.2 scipy==1.17.1
COPY runner.py /opt/runner.py
USER 65534
WORKDIR /tmp
CMD ["python3", "-X", "utf8", "/opt/runner.py"]
